"""cnseg report."""

from cnseg.report.build import write_report
from cnseg.specs.report import ReportFiles, ReportOptions


def main(files: ReportFiles, options: ReportOptions) -> None:
    write_report(files, options)
