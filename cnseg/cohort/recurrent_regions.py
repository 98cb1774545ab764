"""recurrent-regions: the gains and losses that a cohort shares more often than chance explains."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cnseg.cohort.arms import arm_test
from cnseg.cohort.axis import chromosome_keys
from cnseg.cohort.broad import ArmLevels
from cnseg.cohort.cohort import Cohort, make_cohort
from cnseg.cohort.mask import Mask
from cnseg.cohort.search import find_regions
from cnseg.cohort.tables import region_table, score_table
from cnseg.core.genome import Genome, check_coordinates, chromosome_key, human_key
from cnseg.core.schemas.cohort import ARM_TEST, REGIONS, SCORES
from cnseg.core.schemas.segments import SEGMENTS
from cnseg.io.seg import named_samples
from cnseg.segment.profiles import require_columns
from cnseg.specs.recurrent import RecurrentOptions

MIN_SAMPLES = 5
_NUMBERS = ("purity", "ploidy", "baseline_copies", "neutral_log2", "compression")
_WORDS = ("purity_status", "sex", "role", "qc")

log = logging.getLogger("cnseg")


@dataclass(frozen=True)
class Recurrence:
    """`regions` is REGIONS, `excluded` adds a `reason`, `arms` is the arm test, and `scores` is SCORES."""

    regions: pd.DataFrame
    excluded: pd.DataFrame
    arms: pd.DataFrame
    scores: pd.DataFrame


def _facts(segments: pd.DataFrame, sample_table: pd.DataFrame | None, sheet: pd.DataFrame | None) -> pd.DataFrame:
    """Return what is known of each tumour, by name, the sheet filling what the sample table lacks.

    A sample that failed QC is left out, unless it has no segments, which may only mean that it had no event.
    """
    named = pd.DataFrame({"sample": named_samples(segments)})
    tables = [table.astype({"sample": "str"}) for table in (sample_table, sheet, named) if table is not None]
    rows = pd.concat([table.reindex(columns=["sample", *_NUMBERS, *_WORDS]).astype(object) for table in tables])
    rows["purity"] = rows["purity"].mask(rows["purity_status"].isin(["ambiguous", "not_estimable"]))
    rows["present"] = rows["sample"].isin(segments["sample"].unique())
    left_out = rows.loc[(rows["role"] == "normal") | ((rows["qc"] == "fail") & rows["present"]), "sample"]
    rows = rows.astype(dict.fromkeys(_NUMBERS, np.float64))
    return rows[~rows["sample"].isin(left_out)].groupby("sample").first()


def cohort_samples(
    segments: pd.DataFrame, sample_table: pd.DataFrame | None = None, sheet: pd.DataFrame | None = None
) -> list[str]:
    """Return the samples that have segments and are neither normals nor failed."""
    facts = _facts(segments, sample_table, sheet)
    return facts.index[facts["present"]].tolist()


def _samples(facts: pd.DataFrame) -> pd.DataFrame:
    tumour_dna = facts["purity"] * facts["baseline_copies"].fillna(facts["ploidy"]).fillna(2)
    share = tumour_dna / (tumour_dna + 2 * (1 - facts["purity"]))
    return facts[["neutral_log2", "sex"]].assign(
        tumour_share=share.fillna(1), compression=facts["compression"].fillna(1)
    )


def _has_chromosomes(segments: pd.DataFrame, genome: Genome | None) -> bool:
    names = segments["chrom"].unique()
    keys = chromosome_keys(names, genome)
    if genome and (others := sorted(name for name in names if name not in keys and human_key(name) != "M")):
        log.warning("recurrence leaves out %d contigs that %s lacks, such as %r", len(others), genome.build, others[0])
    if not genome and (taken := [f"{name} for {key}" for name, key in keys.items() if chromosome_key(name) != key]):
        log.info("took chromosome %s, as in human files", " and ".join(sorted(taken)))
    return bool(keys)


def _cohort(segments: pd.DataFrame, facts: pd.DataFrame, build: str | None) -> Cohort | None:
    """Return None if too little is left. A sample without segments had no event only if the others list events."""
    genome, present = Genome.of(build) if build else None, facts["present"].to_numpy()
    segments = segments[segments["sample"].isin(facts.index) & np.isfinite(segments["log2"].astype(np.float64))]
    segments = check_coordinates(segments, build, "the segments")
    if not _has_chromosomes(segments, genome):
        return None
    cohort = make_cohort(segments, _samples(facts), genome)
    if not present.all() and cohort.samples["event_list"][present].mean() <= 0.5:
        log.info("left %d samples without segments out of the cohort", (~present).sum())
        cohort = make_cohort(segments, _samples(facts[present]), genome)
    return cohort if len(cohort.samples) >= MIN_SAMPLES else None


def recurrent_regions(
    segments: pd.DataFrame,
    options: RecurrentOptions | None = None,
    *,
    sample_table: pd.DataFrame | None = None,
    sheet: pd.DataFrame | None = None,
    mask: pd.DataFrame | None = None,
) -> Recurrence:
    """Find the recurrent focal regions and arms in a cohort's segments (SEGMENTS).

    `sample_table` (SAMPLES) and `sheet` (SHEET) give purity and sex, and keep normals and failed samples
    out. `mask` has `chrom start end`. With fewer than MIN_SAMPLES tumours nothing is tested and every table is empty.
    """
    options = options or RecurrentOptions()
    require_columns(segments, SEGMENTS, "segments")
    cohort = _cohort(segments, _facts(segments, sample_table, sheet), options.genome)
    if cohort is None:
        log.warning("nothing was tested: recurrence needs the segments of %d tumours that passed QC", MIN_SAMPLES)
        layouts = (REGIONS, (*REGIONS, "reason"), ARM_TEST, SCORES)
        return Recurrence(*(pd.DataFrame(columns=list(columns), dtype="str") for columns in layouts))
    masked = Mask(mask, cohort.axis)
    if mask is not None and len(mask) and not masked.covered(cohort.axis.low, cohort.axis.high).any():
        log.warning("the mask covers none of the segments; check its chromosome names")
    arms = ArmLevels(cohort)
    regions, excluded, search = find_regions(cohort, arms, masked, options)
    return Recurrence(
        region_table(regions, cohort),
        region_table(excluded, cohort, reasons=True),
        arm_test(cohort, arms, options.min_amplitude),
        score_table(search, cohort),
    )
