import base64
import html
import json
import re
import subprocess
import sys
import zlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.text import Text
from playwright.sync_api import expect, sync_playwright

from cnseg.cli import main
from cnseg.core.schemas.calls import ARMS, CALLS, LANDSCAPE
from cnseg.core.schemas.cohort import REGIONS
from cnseg.core.schemas.probes import PROBES
from cnseg.core.schemas.segments import BREAKPOINTS
from cnseg.genes.annotate_genes import annotate_genes
from cnseg.io.probes import ProbeWriter
from cnseg.io.results import write_breakpoints, write_calls, write_regions
from cnseg.io.sheet import read_sheet
from cnseg.io.writing import write_table
from cnseg.report.build import Results, build_report
from cnseg.report.events import annotated_events
from cnseg.report.figures import sample_figure
from cnseg.report.summary import Summary
from cnseg.report.thinning import thin
from cnseg.report.words import refits
from cnseg.specs.annotate import AnnotateOptions
from cnseg.specs.report import ReportOptions

ODD = """</script><img src=x onerror=alert(1)> it's "$\\nope$" `id` $(id) &amp; {{7}} %{x} 样"""
ODD_GENE = "<b>G</b><img/src=x>"
HG19 = ReportOptions(genome="hg19")
LEVELS = {"deep_loss": (0, -3.0), "loss": (1, -0.5), "neutral": (2, 0.0), "gain": (3, 0.4), "amplification": (60, 4.2)}
MB = 1_000_000


def calls_of(sample, *rows):
    """Rows of chromosome, start and end in Mb, and call."""
    full = [
        (sample, chrom, round(start * MB), round(end * MB), call, *LEVELS[call], (end - start) * 10, 2.0, False)
        for chrom, start, end, call in rows
    ]
    return pd.DataFrame(full, columns=list(CALLS.required)).astype({"copy_number": float})


def tumour(sample):
    amplicon = ("7", 0, 55, "neutral"), ("7", 55, 55.4, "amplification"), ("7", 55.4, 150, "neutral")
    return calls_of(sample, *amplicon, ("10", 0, 130, "loss"))


def quiet(sample):
    return calls_of(sample, ("7", 0, 150, "neutral"), ("10", 0, 60, "gain"), ("10", 60, 130, "neutral"))


def probes_of(calls, step=100_000):
    random, parts = np.random.default_rng(0), []
    for row in calls.itertuples():
        start = np.arange(row.start, row.end, step)
        values = (row.sample, row.chrom, start, start + 60, random.normal(row.log2, 0.1, len(start)).round(3), 1, "on")
        parts.append(pd.DataFrame(dict(zip(PROBES, values, strict=True))))
    return pd.concat(parts, ignore_index=True)


def sample_table(*rows):
    usual = {
        "purity": 0.6,
        "ploidy": 2.0,
        "purity_status": "ambiguous",
        "purity_alternatives": "0.42/3.85",
        "qc": "pass",
    }
    return pd.DataFrame([usual | {"baseline": 0.0, "compression": 1.0, "role": "tumour"} | row for row in rows])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The inputs and the report of a tumour with an odd name, a quiet sample and a failed one."""
    folder, calls = tmp_path_factory.mktemp("report"), pd.concat([tumour(ODD), quiet("002")])
    write_calls(calls, folder / "calls")
    with ProbeWriter(folder / "probes") as writer:
        writer.write(probes_of(calls).query('chrom != "10" or not 80e6 < start < 100e6'))
    failed = {
        "sample": "NA",
        "purity": np.nan,
        "purity_status": "not_estimable",
        "qc": "fail",
        "qc_reason": "no probes",
    }
    write_table(sample_table({"sample": ODD}, {"sample": "002", "purity": 0.9}, failed), folder / "sample-table")
    edges = [(ODD, "7", x, x - 90_000, x, 4.2, q, q, True) for x, q in ((55 * MB, 1e-9), (55_400_000, 0.002))]
    write_breakpoints(pd.DataFrame(edges, columns=list(BREAKPOINTS.required)), folder / "breakpoints")
    write_table(
        pd.DataFrame([(ODD, 0.6, 2, 0), (ODD, 0.42, 3.85, 1)], columns=list(LANDSCAPE.required)), folder / "landscape"
    )
    region = ("7", 55 * MB, 55_400_000, "gain", 0.001, 0.5, 55 * MB, 55_400_000, 1, "a")
    write_regions(pd.DataFrame([region], columns=list(REGIONS.required)), folder / "regions")
    (folder / "genes").write_text(f"7\t55086724\t55275030\tEGFR\n10\t89623194\t89728532\tPTEN\n10\t9\t99\t{ODD_GENE}\n")
    write_report(folder, folder)
    return folder


def write_report(inputs, out):
    names = ("probes", "sample-table", "breakpoints", "landscape", "regions", "genes")
    outputs = {"output": "report.html", "pdf": "pdf", "png": "png", "figure-dir": "figures", "multiqc": "a_mqc.json"}
    paths = {name: inputs / name for name in names} | {flag: out / name for flag, name in outputs.items()}
    flags = [f"--{flag}={path}" for flag, path in paths.items()]
    assert main(["report", str(inputs / "calls"), "--genome=hg19", f"--title={ODD}", "--max-figures=1", *flags]) == 0


def test_the_same_inputs_give_the_same_bytes(folder, tmp_path):
    write_report(folder, tmp_path)
    written = [path.relative_to(tmp_path) for path in tmp_path.rglob("*") if path.is_file()]
    assert len(written) == 6
    assert all((tmp_path / name).read_bytes() == (folder / name).read_bytes() for name in written)
    assert (folder / "png").read_bytes() == (folder / "figures/cohort.png").read_bytes()
    assert b"/Count 2" in (folder / "pdf").read_bytes() and b"CreationDate" not in (folder / "pdf").read_bytes()


@pytest.mark.parametrize("calls", [quiet("S"), quiet("S").iloc[:0], calls_of("S", ("scaffold", 0, 1e-6, "loss"))])
def test_calls_alone_are_enough(cnseg, tmp_path, calls):
    write_calls(calls, tmp_path / "calls")
    cnseg("report", tmp_path / "calls", "--output", tmp_path / "page", "--png", tmp_path / "png")
    packed = re.search(r'id="parcel-overview">([^<]*)', (tmp_path / "page").read_text())[1]
    assert len(json.loads(zlib.decompress(base64.b64decode(packed)))["samples"]) == min(len(calls), 1)
    assert (tmp_path / "png").read_bytes().startswith(b"\x89PNG")


def test_a_wrong_file_is_refused(cnseg, folder, tmp_path):
    printed = cnseg("report", folder / "calls", "--records", folder / "genes", "--output", tmp_path / "page", code=1)
    assert "not a provenance record" in printed.err and not (tmp_path / "page").exists()


def test_frequencies_leave_out_normals_and_keep_a_narrow_peak():
    calls = pd.concat([tumour("A"), tumour("N"), quiet("B"), quiet("C"), quiet("D")])
    shown = build_report(calls, Results(samples=sample_table({"sample": "N", "role": "normal"})), HG19)
    cohort, chr10 = shown.cohort, shown.layout.origin("chr10")
    amplicon, beside, left, right = np.searchsorted(cohort.edges, [55.2 * MB, 70 * MB, chr10 + MB, chr10 + 99 * MB]) - 1
    assert cohort.counted == 4
    assert cohort.gained[[amplicon, beside, left, right]].tolist() == [0.25, 0, 0.75, 0]
    assert cohort.lost[[amplicon, beside, left, right]].tolist() == [0, 0, 0.25, 0.25]
    assert [shown.samples[number].name for number in cohort.order] == ["N", "A", "B", "C", "D"]
    assert cohort.heat[1, [amplicon, beside, right]] == pytest.approx([1, 0, -0.5])
    assert np.isnan(cohort.heat[:, np.searchsorted(cohort.edges, 155 * MB)]).all()


def test_events_name_an_amplicons_gene_but_not_those_of_a_broken_arm():
    pieces = [("10", 0, 88, "loss"), ("10", 88, 88.01, "neutral"), ("10", 88.01, 91, "loss")]
    calls = pd.concat(
        [tumour("S").iloc[:3], calls_of("S", *pieces, ("10", 91, 91.01, "neutral"), ("10", 91.01, 130, "loss"))]
    )
    arms = [
        ("S", "10p", "10", 0, 40 * MB, "loss", 1, -0.5, 0, 1),
        ("S", "10q", "10", 40 * MB, 130 * MB, "loss", 1, -0.5, 0, 1),
    ]
    (sample,) = build_report(calls, Results(arms=pd.DataFrame(arms, columns=list(ARMS.required))), HG19).samples
    assert [event.label for event in sample.events] == ["EGFR amplification", "chr10 loss"]
    (sample,) = build_report(calls_of("S", ("10", 0, 88, "neutral"), ("10", 88, 91, "loss")), None, HG19).samples
    assert [event.label for event in sample.events] == ["PTEN loss"]


def test_the_summary_names_the_reports_events_before_deeper_variants():
    variants = ("1", 0, 152.55, "neutral"), ("1", 152.55, 152.59, "deep_loss"), ("1", 152.59, 240, "neutral")
    focal = ("9", 0, 20, "neutral"), ("9", 20, 24, "loss"), ("9", 24, 130, "neutral")
    calls = pd.concat([calls_of("S", *variants, *focal), tumour("S")], ignore_index=True)
    calls = annotate_genes(calls.assign(change=calls.log2), AnnotateOptions(genome="hg19")).bed
    arms = pd.DataFrame([("S", "10q", "10", 0, 130 * MB, "loss", 1, -0.5, 0, 1)], columns=list(ARMS.required))
    (sample,) = build_report(calls, Results(arms=arms), HG19).samples
    assert annotated_events(calls, arms) == sample.events
    assert [event.name for event in sample.events] == ["EGFR", "CDKN2A/MTAP", "10q", "1q21.3"]
    regions = pd.DataFrame({"type": "gain", "q_value": [0, 0.1], "score": 1, "frequency": 0.5, "cytoband": ["a", "b"]})
    summary = Summary()
    summary.add(sample_table({"sample": "S"}).loc[0].to_dict(), calls, arms)
    lines = [" ".join(line.split()) for line in summary.text(regions.assign(genes=["A,B", "C,MYC"])).splitlines()]
    assert lines[1:3] == ["amplification CN 60 log2 +4.20 7p11.2 EGFR", "loss CN 1 log2 -0.50 9p21.3 CDKN2A MTAP"]
    assert lines[4:] == ["arms -10q", "Recurrent regions: 2", "gain in 50% b MYC C", "gain in 50% a A B"]


def test_the_summary_loads_no_plotting_library():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import sys, cnseg.report.summary; print(*sys.modules)"], text=True
    )
    assert not {"matplotlib", "jinja2"} & set(loaded.split())


@given(st.lists(st.integers(1, 3000), min_size=1, max_size=20), st.integers(100, 2000))
def test_thinning_keeps_every_segment_and_the_budget(sizes, budget):
    first, log2 = np.cumsum([0, *sizes[:-1]]), np.random.default_rng(0).normal(size=sum(sizes))
    log2[spike := len(log2) // 3] = 30
    kept = thin(log2, first, np.zeros(len(sizes)), budget)
    assert set(np.searchsorted(first, kept, side="right")) == set(range(1, len(sizes) + 1))
    assert spike in kept and len(kept) <= 1.3 * budget and (np.diff(kept) > 0).all()


def test_a_dense_figure_shows_a_one_probe_event_and_an_amplicon_beyond_the_scale():
    lone = ("10", 0, 50, "neutral"), ("10", 50, 50.0001, "loss"), ("10", 50.0001, 130, "neutral")
    calls = pd.concat([tumour("S").iloc[:3], calls_of("S", *lone)])
    shown = build_report(calls, Results(probes=probes_of(calls, 500), samples=sample_table({"sample": "S"})), HG19)
    (sample,) = shown.samples
    assert len(sample.probes.x) < sample.probes.total and np.count_nonzero(sample.probes.level == -1) == 1
    copies, log2 = sample.copy_axis()
    assert log2[copies == 4] == pytest.approx(np.log2((4 * 0.6 + 0.8) / 2))
    figure = sample_figure(shown, sample)
    marks = {
        line.get_marker(): line.get_xydata()
        for line in figure.axes[0].lines
        if line.zorder == 4 and len(line.get_xdata())
    }
    assert marks["^"].tolist() == [[55.2 * MB, 3]]
    assert marks["o"].tolist() == [[shown.layout.origin("10") + 50 * MB + 50, -0.5]]
    assert {"EGFR", "EGFR amplification"} <= {text.get_text() for text in figure.findobj(Text)}


def test_a_refit_command_keeps_the_name_and_the_options(program, tmp_path):
    row = sample_table({"sample": ODD, "sex": "XY", "compression": 0.85}).loc[0].to_dict()
    records = [{"options": {"max_fdr": 0.2, "threads": 8, "purity": 0.5, "scale": "log10", "method": "mdl"}}]
    _, rival = refits(row, records, "hg19", has_probes=True, alone=False)
    script = f'cnseg() {{ echo "$@"; }}; {rival.command}'
    words = subprocess.check_output([program("sh"), "-c", script], cwd=tmp_path, text=True).split()
    assert words[:2] == ["run", "probes.tsv"] and words[-4:] == ["--samples", "refit.csv", "--outdir", "refit"]
    assert set(words[2:-4]) == {"--genome=hg19", "--max-fdr=0.2", "--compression=0.85"}
    sheet = read_sheet(tmp_path / "refit.csv")
    assert sheet.loc[0, ["sample", "purity", "ploidy", "sex"]].tolist() == [ODD, 0.42, 3.85, "XY"]


def test_multiqc_reads_the_table(program, folder, tmp_path):
    options = ("--outdir", tmp_path, "--no-version-check", "--no-ai", "--strict")
    subprocess.run([program("multiqc"), folder / "a_mqc.json", *options], check=True, capture_output=True)
    data = json.loads((tmp_path / "multiqc_data/multiqc_data.json").read_text())
    (rows,) = data["report_saved_raw_data"].values()
    assert set(map(html.unescape, rows)) == {ODD, "002", "NA"}
    assert rows["002"]["purity"] == 0.9 and rows["NA"]["qc"] == "fail"
    assert "<img src=x" not in (tmp_path / "multiqc_report.html").read_text()


@pytest.fixture(scope="module")
def tab(program, folder):
    """The open page, and whatever went wrong in it or was asked of the network."""
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=program("chromium")).new_page()
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        trouble, address = [], (folder / "report.html").as_uri()
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error.message))
        page.on("request", lambda request: request.url.startswith((address, "data:")) or trouble.append(request.url))
        page.goto(address)
        yield page, trouble


@pytest.fixture
def page(tab):
    page, trouble = tab
    page.evaluate("location.hash = ''")
    page.wait_for_selector("body[data-shown='']")
    yield page
    assert trouble == []
    assert page.locator("img").count() == 0


def go(page, action):
    action()
    page.wait_for_function("() => document.body.dataset.shown === location.hash")


def search(page, text):
    page.fill("#query", text)
    go(page, lambda: page.press("#query", "Enter"))
    return page.evaluate("document.getElementById('profile').layout.xaxis.range")


def test_the_page_opens_on_the_cohort_with_names_as_text(page):
    assert page.title() == ODD
    assert page.locator("#sample-table td:first-child").all_text_contents() == [ODD, "002", "NA"]
    assert page.locator("#cohort-plot .annotation-text").all_text_contents() == ["EGFR"]
    assert ODD[:25] + "\u2026" in page.locator("#cohort-plot .y2tick").all_text_contents()
    for _ in range(2):
        page.click("#sample-table th:has-text('Purity') button")
    assert page.locator("#sample-table td:nth-child(2)").all_text_contents() == ["0.90", "0.60", "\u2013"]


def test_a_search_moves_the_view(page):
    go(page, page.locator("#sample-table td a").get_by_text(ODD).click)
    assert page.text_content("#sample-name") == ODD
    whole = page.evaluate("document.getElementById('profile').layout.xaxis.range")
    assert whole[1] - whole[0] > 280 * MB
    assert search(page, "egfr") == [54.5 * MB, 55.9 * MB]
    assert "EGFR, chr7:55,086,725-55,275,030: amplification, copies: 60" in page.text_content("#found")
    drawn = page.evaluate("Object.fromEntries(document.getElementById('profile').data.map((t) => [t.name, t]))")
    assert drawn["intervals"]["width"] == [90_000, 90_000] and drawn["bands"]["text"] == ["p11.2"]
    assert search(page, "7p11.2") == search(page, "no such gene") == [54 * MB, 58 * MB]
    assert "is no gene or place" in page.text_content("#found")
    assert search(page, "chr7:1,001-9,000") == [1000, 9000]
    search(page, ODD_GENE)
    assert ODD_GENE in page.locator("#profile .textpoint").all_text_contents()
    page.click("#whole")
    expect(page.locator("#profile .annotation-text").first).to_have_text("EGFR")


def test_a_gene_in_a_wide_gap_between_probes_has_no_call(page):
    go(page, lambda: page.select_option("#chooser", "0"))
    search(page, "PTEN")
    assert "not measured" in page.text_content("#found")
    assert ODD_GENE in page.text_content("#call-table") and "PTEN" not in page.text_content("#call-table")


def test_dragging_zooms_in(page):
    go(page, lambda: page.select_option("#chooser", "1"))
    box = page.locator("#profile .nsewdrag").first.bounding_box()
    page.mouse.move(box["x"] + 0.1 * box["width"], box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + 60, steps=3)
    page.mouse.up()
    expect(page.locator("#profile .xtitle")).to_have_text("chr7 (Mb)")
    assert page.evaluate("document.getElementById('profile').layout.xaxis.range") == pytest.approx(
        [29 * MB, 58 * MB], rel=0.03
    )


def test_a_sample_shows_its_calls_its_rival_or_its_failure(page):
    go(page, lambda: page.select_option("#chooser", "0"))
    cells = page.locator("#call-table tbody tr").first.locator("td").all_text_contents()
    assert cells == [
        "amplification",
        "chr7:55,000,001-55,400,000",
        "7p11.2",
        "400 kb",
        "60",
        "4.20",
        "4",
        "0.002",
        "EGFR",
    ]
    assert "Rival 1: purity 0.42, ploidy 3.85" in page.text_content("#fits")
    go(page, lambda: page.select_option("#chooser", "2"))
    assert page.text_content("#alert") == "Do not rely on it: no probes."
    assert page.is_hidden("#profile")
