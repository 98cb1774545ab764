"""VCF 4.4: a record for each gain or loss, and a column for each sample."""

import logging
from collections.abc import Iterator
from itertools import groupby
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd

from cnseg import __version__
from cnseg.core.genome import Genome, chromosome_key, chromosome_order
from cnseg.errors import InputError
from cnseg.export.names import vcf_contigs
from cnseg.export.results import STEPS, Results, number, ranks, row

#: Records times samples. Every record has a cell for every sample, so past this the file is gigabytes of dots.
MAX_CELLS = 10**9
#: VCF's integers have 32 bits.
MAX_POSITION = 2**31 - 1
_DECLARATIONS = """\
##ALT=<ID=DEL,Description="Fewer copies than the sample's baseline">
##ALT=<ID=DUP,Description="More copies than the sample's baseline">
##ALT=<ID=CNV,Description="Another number of copies than the sample's baseline">
##FILTER=<ID=PASS,Description="All filters passed">
##FILTER=<ID=FailedQC,Description="Every sample with this event failed quality control">
##INFO=<ID=IMPRECISE,Number=0,Type=Flag,Description="The ends lie somewhere between probes">
##INFO=<ID=END,Number=1,Type=Integer,Description="Last base of the event">
##INFO=<ID=SVLEN,Number=A,Type=Integer,Description="Length of the event">
##INFO=<ID=SVTYPE,Number=1,Type=String,Description="The symbolic allele, for readers of earlier versions">
##INFO=<ID=SVCLAIM,Number=A,Type=String,Description="D: the evidence is the amount of DNA, not a junction">
##INFO=<ID=CIPOS,Number=.,Type=Integer,Description="95% interval around POS">
##INFO=<ID=CIEND,Number=.,Type=Integer,Description="95% interval around END">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype; alleles are not told apart, so one stays unknown">
##FORMAT=<ID=CN,Number=1,Type=Float,Description="Total copy number in the tumour cells">
##FORMAT=<ID=CALL,Number=1,Type=String,Description="deep_loss, loss, gain or amplification">
##FORMAT=<ID=LOG2,Number=1,Type=Float,Description="Mean log2 ratio">
##FORMAT=<ID=PROBES,Number=1,Type=Integer,Description="Probes or bins in the segment">
"""
_FIXED = ("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO")

log = logging.getLogger("cnseg")


def _contigs(results: Results) -> dict[str, str]:
    """Return a name for each chromosome's key. With a build, 23 is written as the X that a reference has."""
    spelled = {results.key(name): name for name in sorted(results.calls["chrom"].unique(), reverse=True)}
    for key, name in spelled.items():
        if chromosome_key(name) != key:
            spelled[key] = "chr" * name.lower().startswith("chr") + key
    allowed = vcf_contigs(spelled.values())
    return {key: allowed[spelled[key]] for key in chromosome_order(spelled)}


def _sample_line(name: str, facts: pd.Series) -> str:
    values = {"Purity": facts["purity"], "Ploidy": facts["ploidy"], "Sex": facts["sex"], "QC": facts["qc"]}
    texts = {key: v if isinstance(v, str) else number(v) for key, v in values.items() if not pd.isna(v)}
    known = "".join(f",{key}={quote(text, safe='')}" for key, text in texts.items())
    return f"##SAMPLE=<ID={quote(name, safe='')}{known}>\n"


def _header(results: Results, contigs: dict[str, str]) -> Iterator[str]:
    build, names = results.options.genome, results.facts.index.tolist()
    sizes = Genome.of(build).sizes if build else {}
    yield f"##fileformat=VCFv4.4\n##source=cnseg {__version__}\n"
    for key, name in contigs.items():
        yield (
            f"##contig=<ID={name},length={sizes[key]},assembly={build}>\n"
            if key in sizes
            else f"##contig=<ID={name}>\n"
        )
    yield _DECLARATIONS
    yield from (_sample_line(str(name), facts) for name, facts in results.facts.iterrows())
    yield row([*_FIXED, *(["FORMAT", *names] if names else [])])


def _with_intervals(calls: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Add where each start and end may lie. An end of the data is no breakpoint, and has no interval."""
    bounds = ["start_low", "start_high", "end_low", "end_high"]
    if results.breakpoints is None:
        return calls.reindex(columns=[*calls.columns, *bounds])
    points = results.breakpoints.assign(key=results.keys(results.breakpoints)).astype({"sample": "str"})
    points = points[points["kept"].astype(bool)].set_index(["sample", "key", "position"])[["low", "high"]]
    calls = calls.sort_values(["sample", "key", "start"], ignore_index=True)
    left = points[~points.index.duplicated()].reindex(pd.MultiIndex.from_frame(calls[["sample", "key", "start"]]))
    opens = ~calls.duplicated(["sample", "key"]).to_numpy()
    if lacking := int((left["low"].isna() & ~opens).sum()):
        log.warning("%d boundaries between calls are not in the breakpoint table, and get no interval", lacking)
    at_start = np.where(opens[:, None], calls[["start"]].to_numpy(), left.to_numpy(np.float64))
    at_end = np.where(np.roll(opens, -1)[:, None], calls[["end"]].to_numpy(), np.roll(at_start, -1, axis=0))
    return calls.assign(**dict(zip(bounds, np.hstack([at_start, at_end]).T, strict=True)))


def _interval(lows: list[float], highs: list[float], place: int) -> str:
    """Return offsets that take in every carrier's interval, and the place itself."""
    if np.isnan(lows).any():
        return ".,."
    return f"{min(int(min(lows)) - place, 0)},{max(int(max(highs)) - place, 0)}"


def _info(allele: str, position: int, end: int, carriers: list[Any]) -> str:
    info = f"IMPRECISE;END={end};SVLEN={end - position};SVTYPE={allele};SVCLAIM=D"
    # A start at the first base moves POS, but not what is known of the start.
    around_start = _interval([c.start_low for c in carriers], [c.start_high for c in carriers], carriers[0].start)
    around_end = _interval([c.end_low for c in carriers], [c.end_high for c in carriers], carriers[0].end)
    return info if around_start == around_end == ".,." else f"{info};CIPOS={around_start};CIEND={around_end}"


def _genotype(call: Any, allele: str) -> str:
    genotype = "." if allele == "CNV" else "./1"
    numbers = (number(value, ".") for value in (call.log2, np.rint(call.probes)))
    return ":".join([genotype, number(call.copy_number, "."), call.call, *numbers])


def _events(results: Results) -> pd.DataFrame:
    calls = results.calls.astype({"sample": "str", "call": "str"}).assign(key=results.keys(results.calls))
    events = _with_intervals(calls, results)
    events = events[events["call"].isin(STEPS)]
    alleles = np.where(events["call"].map(STEPS).to_numpy(np.float64) > 0, "DUP", "DEL")
    events = events.assign(rank=ranks(events["key"]), allele="CNV" if results.options.vcf_alleles == "cnv" else alleles)
    if (events["end"] > MAX_POSITION).any():
        raise InputError(f"VCF cannot hold a position above {MAX_POSITION:,}. Use the BED of calls.")
    if len(events.drop_duplicates(["rank", "start", "end", "allele"])) * len(results.facts) > MAX_CELLS:
        raise InputError(f"one VCF of these samples would pass {MAX_CELLS:,} cells. Export fewer samples at a time.")
    return events.sort_values(["rank", "start", "end", "allele", "sample"])


def vcf(results: Results) -> Iterator[str]:
    """Samples with the very same event share its record. POS is the base before the event, or base 1."""
    contigs, events = _contigs(results), _events(results)
    columns = {name: column for column, name in enumerate(results.facts.index)}
    failed = set(results.facts.index[results.facts["qc"] == "fail"])
    yield from _header(results, contigs)
    calls: Iterator[Any] = iter(events.itertuples())
    for (key, start, end, allele), group in groupby(calls, lambda c: (c.key, c.start, c.end, c.allele)):
        carriers, cells = list(group), ["."] * len(columns)
        for call in carriers:
            cells[columns[call.sample]] = _genotype(call, allele)
        position = max(start, 1)
        verdict = "FailedQC" if all(call.sample in failed for call in carriers) else "PASS"
        info = _info(allele, position, max(end, position + 1), carriers)
        fixed = (contigs[key], position, ".", "N", f"<{allele}>", ".", verdict, info, "GT:CN:CALL:LOG2:PROBES")
        yield row([*fixed, "\t".join(cells)])
