"""call-gains-losses: calls and copy numbers, with each sample's purity, ploidy, sex and QC."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cnseg.copynumber.arms import arms_of, call_arms
from cnseg.copynumber.calls import SegmentCalls, call_segments
from cnseg.copynumber.qc import verdict
from cnseg.copynumber.sample_fit import SampleFit, fit_sample
from cnseg.core.arrays import rounded
from cnseg.core.profile import Profile
from cnseg.core.sample import SETTINGS, Sample, Sheet
from cnseg.core.schemas.calls import ARMS, CALL_NAMES, CALLS, LANDSCAPE, SAMPLES
from cnseg.core.schemas.segments import SEGMENTS
from cnseg.errors import InputError, QcError
from cnseg.segment.profiles import joined, map_segments, map_with_segments, require_columns, split_samples
from cnseg.specs.call import CallOptions

_CALL_NAMES = np.array(CALL_NAMES, dtype=object)
#: A given ploidy that the segments miss by more than this many copies is worth a warning.
PLOIDY_MISS = 0.3
#: Germline variants alter less of a normal's genome than this.
NORMAL_ALTERED = 0.05
FEW_PROBES = 30


@dataclass(frozen=True)
class SampleCalls:
    """One sample's results. `row` is its line of the sample table."""

    calls: pd.DataFrame
    row: dict[str, Any]
    landscape: pd.DataFrame
    arms: pd.DataFrame


@dataclass(frozen=True)
class Calls:
    """The results of any number of samples."""

    calls: pd.DataFrame
    samples: pd.DataFrame
    landscape: pd.DataFrame
    arms: pd.DataFrame


def _inherited(sample: Sample, fit: Mapping[str, Any] | None) -> Sample:
    """Carry over what the user told segment-mdl, unless this stage was told otherwise."""
    if fit is None:
        return sample
    # A table from elsewhere has no `given` column, and its ploidy goes with its purity.
    given = set(str(fit.get("given", "compression")).split(",")) & (set(SETTINGS) - {"purity"})
    if fit["purity_status"] == "given":
        given |= {"purity"} if "given" in fit else {"purity", "ploidy"}
    return sample.with_defaults(**{name: fit[name] for name in given if pd.notna(fit.get(name))})


def _call_table(sample: str, segments: pd.DataFrame, fit: SampleFit, calls: SegmentCalls) -> pd.DataFrame:
    levels = fit.levels
    columns = (
        *(sample, segments["chrom"].array, levels.start, levels.end, _CALL_NAMES[calls.call + 2], calls.copy_number),
        *(levels.log2, segments["probes"].array, rounded(calls.copies, 2), calls.subclonal, rounded(fit.change)),
    )
    return pd.DataFrame(dict(zip(CALLS, columns, strict=True)), copy=False)


def _landscape_table(sample: str, fit: SampleFit) -> pd.DataFrame:
    purity, ploidy, cost, copies = fit.fit.landscape.T
    columns = (sample, rounded(purity, 3), rounded(ploidy, 2), rounded(cost, 2), copies.astype(np.int64))
    return pd.DataFrame(dict(zip(LANDSCAPE, columns, strict=True)), copy=False)


def _arm_table(
    sample: str, names: list[str], fit: SampleFit, calls: SegmentCalls, options: CallOptions
) -> pd.DataFrame:
    arms = arms_of(fit.levels, names, options.genome)
    found = call_arms(arms, fit.levels, calls, options.arm_share, fit.baseline_copies if fit.unlisted else None)
    prefix = names[0][:3] if names and names[0].lower().startswith("chr") else ""
    columns = (
        sample,
        [arms.name[row] for row in found.rows],
        [names[arms.chrom[row]] if arms.chrom[row] >= 0 else prefix + arms.key[row] for row in found.rows],
        *(arms.start[found.rows], arms.end[found.rows], _CALL_NAMES[found.call + 2], found.copy_number, found.log2),
        *(rounded(found.gained_share, 3), rounded(found.lost_share, 3)),
    )
    return pd.DataFrame(dict(zip(ARMS, columns, strict=True)), copy=False)


def _warnings(profile: Profile | None, fit: SampleFit, role: str, altered_share: float) -> Iterator[str]:
    if profile is not None and len(profile) < FEW_PROBES:
        yield f"too few probes ({len(profile)}) to measure the noise"
    if fit.sex.contradicted:
        yield f"X and Y do not look like {fit.sex.sample}, which was given, so the sample may have been swapped"
    if fit.sample.ploidy and abs(fit.sample.ploidy - fit.ploidy) > PLOIDY_MISS:
        yield f"no fit has the given ploidy, and the copy numbers average {fit.ploidy:.1f}"
    if fit.unlisted:
        yield "only altered segments seem to be listed, so the rest of the genome was taken as neutral"
    if role == "normal" and altered_share > NORMAL_ALTERED:
        yield f"{altered_share:.0%} of this normal is altered, so it may hold tumour"


def _measures(profile: Profile | None, fit: SampleFit, calls: SegmentCalls) -> dict[str, float]:
    measures = dict.fromkeys(("noise", "waviness", "missing_share", "altered_share"), np.nan)
    if profile is not None:
        measures["missing_share"] = profile.missing_share
        if len(profile):
            measures.update(noise=profile.noise.sd, waviness=profile.noise.waviness)
    if len(size := fit.levels.size):
        measures["altered_share"] = size[calls.call != 0].sum() / (size.sum() + fit.unlisted)
    return {name: round(float(value), 4) for name, value in measures.items()}


def _sample_row(sample: str, role: str, profile: Profile | None, fit: SampleFit, calls: SegmentCalls) -> dict[str, Any]:
    measures, segments = _measures(profile, fit, calls), len(fit.change)
    qc, reason = verdict({**measures, "segments": segments}, _warnings(profile, fit, role, measures["altered_share"]))
    if not segments:
        qc, reason = "fail", "no usable probes" if profile is not None and not len(profile) else "no segments"
    return {
        "sample": sample,
        "purity": fit.purity,
        "ploidy": fit.sample.ploidy or fit.ploidy,
        "purity_status": fit.status,
        "purity_alternatives": ";".join(f"{rival.purity:.2f}/{rival.ploidy:.2f}" for rival in fit.fit.rivals) or None,
        "baseline": float(rounded(fit.baseline)) if segments else np.nan,
        "compression": fit.compression,
        "sex": fit.sex.sample,
        "qc": qc,
        "qc_reason": reason,
        "role": role,
        "baseline_copies": fit.baseline_copies if segments else np.nan,
        "neutral_log2": fit.neutral + 0.0 if segments else np.nan,
        "reference_sex": fit.sex.reference,
        "given": ",".join(fit.sample.given) or None,
        **measures,
    }


def call_sample(
    sample: str,
    segments: pd.DataFrame,
    profile: Profile | None,
    options: CallOptions,
    fit: Mapping[str, Any] | None = None,
    sheet: Sheet | None = None,
) -> SampleCalls:
    """Call one sample. With no segments it gets a row that fails QC. `fit` is its row of an earlier sample table."""
    stated = _inherited((sheet or Sheet()).sample(sample, options), fit)
    if not (measured := np.isfinite(segments["log2"].to_numpy(np.float64))).all():
        segments = segments[measured]
    fitted = fit_sample(segments, profile, stated, options.genome, float(fit["purity"]) if fit else None)
    calls = call_segments(fitted.change, fitted.levels.error, fitted.germline, fitted.fit, fitted.compression, options)
    names = [str(name) for name in pd.unique(segments["chrom"]).tolist()]
    return SampleCalls(
        _call_table(sample, segments, fitted, calls),
        _sample_row(sample, stated.role, profile, fitted, calls),
        _landscape_table(sample, fitted),
        _arm_table(sample, names, fitted, calls, options),
    )


def call_samples(
    segments: pd.DataFrame,
    probes: Iterable[pd.DataFrame] | None,
    fit: pd.DataFrame | None,
    sheet: pd.DataFrame | None,
    options: CallOptions,
) -> Iterable[SampleCalls]:
    """Call each sample of the probe tables, in their order, or without them each sample that the segments name."""
    fits: dict[str, Any] = {} if fit is None else {row["sample"]: row for row in fit.to_dict("records")}

    stated = Sheet(sheet)

    def call(sample: str, own: pd.DataFrame, profile: Profile | None = None) -> SampleCalls:
        return call_sample(sample, own, profile, options, fits.get(sample), stated)

    if probes is not None:
        return map_with_segments(lambda p, own: call(p.sample, own, p), probes, segments, options.threads)
    failed = [sample for sample, row in fits.items() if row.get("qc") == "fail"]
    return map_segments(call, segments, options.threads, also=failed)


def sample_table(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Return the sample table of some rows."""
    kinds = {
        column: "float64" if kind == "number" else "str"
        for column, kind in {**SAMPLES.required, **SAMPLES.optional}.items()
    }
    return pd.DataFrame(list(rows), columns=list(SAMPLES)).astype(kinds)


def gather(results: Iterable[SampleCalls]) -> Calls:
    """Join the results of one sample or more."""
    results = list(results)
    return Calls(
        joined(result.calls for result in results),
        sample_table(result.row for result in results),
        joined(result.landscape for result in results),
        joined(result.arms for result in results),
    )


def judge(samples: pd.DataFrame, options: CallOptions) -> QcError | None:
    """Refuse a sample table in which no sample had any data, and return the failure that --fail-on-qc asks for."""
    if samples["baseline"].isna().all():
        raise InputError("no sample has a segment with a value. Check that the input holds log2 ratios.")
    failed = samples[samples["qc"] == "fail"]
    if options.fail_on_qc and len(failed):
        first = failed.iloc[0]
        return QcError(f"{len(failed)} of {len(samples)} samples failed QC; {first['sample']}: {first['qc_reason']}.")
    return None


def call_gains_losses(
    segments: pd.DataFrame,
    probes: pd.DataFrame | None = None,
    fit: pd.DataFrame | None = None,
    sheet: pd.DataFrame | None = None,
    options: CallOptions | None = None,
) -> Calls:
    """Call gains and losses in segments from any segmenter, and fit each sample's purity, ploidy and sex.

    `probes` gives the noise that calls are judged against, `fit` is segment-mdl's sample table, and `sheet` gives
    samples their role, sex, purity or ploidy.
    """
    require_columns(segments, [column for column in SEGMENTS if column != "probes"], "segments")
    if segments.empty:
        raise InputError("there are no segments to call.")
    if not (segments["end"] > segments["start"]).all():
        raise InputError("every segment needs an end after its start. In memory, coordinates are 0-based, half-open.")
    segments = segments.astype({"sample": "str", "chrom": "str"}).assign(probes=segments.get("probes", np.nan))
    tables = None if probes is None else split_samples(probes)
    return gather(call_samples(segments, tables, fit, sheet, options or CallOptions()))
