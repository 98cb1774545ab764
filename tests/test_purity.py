import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tumours import DIPLOID, DOUBLED, FLAT, copies_of, level, probes_of, table, tumour

from cnseg import CallOptions, call_gains_losses
from cnseg.copynumber.sample_fit import fit_sample
from cnseg.core.sample import Sample


def fitted(segments, probes=None, fit=None, **options):
    result = call_gains_losses(segments, probes, fit, options=CallOptions(**options))
    return result.samples.iloc[0], result


def rivals(row):
    return [tuple(map(float, pair.split("/"))) for pair in row["purity_alternatives"].split(";")]


@given(st.floats(0.2, 1), st.floats(-0.5, 0.5), st.sampled_from([0.55, 0.85, 1]))
def test_purity_baseline_and_copies_are_recovered(purity, shift, compression):
    row, result = fitted(tumour(DIPLOID, purity, shift, compression), compression=compression)
    assert row["purity"] == pytest.approx(purity, abs=0.015)
    assert row["baseline"] == pytest.approx(shift, abs=0.005)
    assert row["ploidy"] == pytest.approx(2, abs=0.06)
    assert result.calls["copy_number"].tolist() == copies_of(DIPLOID)
    assert not result.calls["subclonal"].any()


@pytest.mark.parametrize("purity", [0.35, 0.6, 0.9])
def test_a_doubled_genome_is_called_against_its_own_baseline(purity):
    row, result = fitted(tumour(DOUBLED, purity, shift=-level(3.5, purity)))
    assert (row["purity"], row["ploidy"]) == pytest.approx((purity, 3.475), abs=0.04)
    assert row["baseline"] == pytest.approx(-level(3.5, purity), abs=0.02)
    assert row["baseline_copies"] == 4
    assert result.calls["copy_number"].tolist() == copies_of(DOUBLED)
    assert result.calls["call"].tolist() == [
        ["loss", "neutral", "gain"][np.sign(c - 4) + 1] for c in copies_of(DOUBLED)
    ]


def test_expected_levels_are_those_of_the_segments():
    segments = tumour(DOUBLED, 0.6, shift=-0.4, compression=0.85)
    fit = fit_sample(segments, None, Sample("T", compression=0.85), None)
    assert fit.expected("1", copies_of(DOUBLED)) == pytest.approx(segments["log2"].to_numpy(), abs=0.015)


def test_plasma_with_faint_events_gets_a_purity_but_not_a_confident_one():
    row, result = fitted(tumour(DIPLOID, 0.11))
    assert row["purity"] == pytest.approx(0.11, abs=0.015)
    assert row["purity_status"] == "ambiguous"
    assert result.calls["copy_number"].tolist() == copies_of(DIPLOID)


def test_a_subclone_and_an_amplicon_leave_the_purity_alone():
    extra = [(21, 0, 60, level(1.55, 0.7)), (22, 0, 1, level(40, 0.7))]
    row, result = fitted(tumour(DIPLOID, 0.7, extra=extra))
    assert (row["purity"], row["purity_status"]) == (pytest.approx(0.7, abs=0.01), "estimated")
    subclone, amplicon = result.calls.iloc[-2], result.calls.iloc[-1]
    assert (subclone["call"], subclone["copies"]) == ("loss", pytest.approx(1.55, abs=0.03))
    assert (amplicon["call"], amplicon["copy_number"]) == ("amplification", pytest.approx(40, abs=1))
    assert result.calls.index[result.calls["subclonal"]].tolist() == [subclone.name]


def test_one_gain_and_one_loss_that_agree_give_a_purity():
    row, _ = fitted(tumour((3, 1, *FLAT[2:]), 0.6))
    assert row["purity"] == pytest.approx(0.6, abs=0.02)


def test_many_small_events_that_agree_give_a_purity():
    rows = []
    for chrom, copies in enumerate([1, 3, 3, 1, 4, 1, 3, 0, 1, 3], 1):
        rows += [(chrom, 0, 90, 0), (chrom, 90, 93, level(copies, 0.7)), (chrom, 93, 200, 0)]
    assert fitted(table(rows))[0]["purity"] == pytest.approx(0.7, abs=0.02)


@pytest.mark.parametrize(
    "events",
    [
        [],
        [(21, 0, 60, 0.45)],
        [(21, 0, 30, -0.3), (21, 30, 60, -0.38)],
        [(21, 0, 60, -0.12), (22, 0, 60, 0.11)],
        [(30 + n, 0, 0.3, log2) for n, log2 in enumerate([-1, 0.58, -1, -1, 0.58, -4, -1, 1])],
    ],
    ids=["flat", "one gain", "one loss in two pieces", "two waves", "germline variants"],
)
def test_purity_needs_evidence(events):
    row, result = fitted(tumour(FLAT, 1, extra=events))
    assert row["purity_status"] == "not_estimable"
    assert row[["purity", "ploidy", "purity_alternatives"]].isna().all()
    assert result.landscape.empty
    assert result.calls["copy_number"].iloc[:20].eq(2).all()
    assert result.calls["copy_number"].iloc[20:].isna().all()


def test_cutting_a_profile_finer_adds_no_evidence():
    whole = tumour(DIPLOID, 0.5)
    pieces = table(
        (row.chrom, start, start + 3, row.log2)
        for row in whole.itertuples()
        for start in np.arange(row.start, row.end, 3e6) / 1e6
    )
    costs = [fitted(segments.assign(probes=1e6))[1].landscape["cost"].to_numpy() for segments in (whole, pieces)]
    assert costs[0] == pytest.approx(costs[1], abs=0.02)


def test_a_profile_that_fits_two_ploidies_is_ambiguous_and_refits_at_its_rival():
    segments = tumour((3, 2, 3, 4, 3, 2, (3, 4), 2, 3, 3, 4, 2, 3, (2, 3), 3, 4, 2, 3, 3, 4), 0.6)
    row, _ = fitted(segments)
    assert row["purity_status"] == "ambiguous"
    fits = sorted([(row["purity"], row["ploidy"]), rivals(row)[0]])
    assert np.ravel(fits) == pytest.approx([0.46, 1.95, 0.6, 2.95], abs=0.02)
    for purity, ploidy in fits:
        for options in ({"ploidy": ploidy}, {"purity": purity}, {"purity": purity, "ploidy": ploidy}):
            refit, result = fitted(segments, **options)
            assert (refit["purity"], refit["ploidy"]) == pytest.approx((purity, ploidy), abs=0.02)
            assert (refit["purity_status"] == "given") == ("purity" in options)
            assert result.calls["copy_number"].iloc[0] == round(ploidy)


def test_the_landscape_is_small_and_lowest_at_the_fit():
    row, result = fitted(tumour(DIPLOID, 0.64))
    best = result.landscape.loc[result.landscape["cost"].idxmin()]
    assert (best["purity"], best["ploidy"], best["cost"]) == pytest.approx((0.64, row["ploidy"], 0), abs=0.015)
    assert 100 < len(result.landscape) < 300


def test_a_ploidy_that_no_fit_has_is_flagged():
    row, _ = fitted(tumour(DIPLOID, 0.6), purity=0.6, ploidy=2.45)
    assert (row["ploidy"], row["qc"]) == (2.45, "warn")
    assert "average 2.0" in row["qc_reason"]


def test_a_flat_profile_at_a_given_purity_is_diploid():
    row, result = fitted(tumour(FLAT, 1), purity=0.4)
    assert (row["purity"], row["ploidy"], row["purity_status"]) == (0.4, 2, "given")
    assert result.calls["copy_number"].eq(2).all()


@pytest.mark.parametrize("options", [{"purity": 0.43, "ploidy": 4}, {"ploidy": 3}, {"compression": 0.7, "sex": "XY"}])
def test_what_was_given_to_an_earlier_fit_is_kept(options):
    segments = tumour(DIPLOID, 0.6)
    _, first = fitted(segments, **options)
    pd.testing.assert_frame_equal(fitted(segments, fit=first.samples)[1].samples, first.samples)


def test_an_earlier_estimate_yields_to_the_segments_and_to_options():
    segments = tumour(DIPLOID, 0.6)
    earlier = pd.DataFrame({"sample": ["T"], "purity": 0.3, "purity_status": "estimated"})
    assert fitted(segments, fit=earlier)[0]["purity"] == pytest.approx(0.6, abs=0.01)
    assert fitted(segments, fit=earlier.assign(purity_status="given"))[0]["purity"] == 0.3
    assert fitted(segments, fit=earlier.assign(purity_status="given"), purity=0.5)[0]["purity"] == 0.5


def test_probes_counts_or_neither_give_the_same_fit():
    probes, segments = probes_of(tumour(DIPLOID, 0.55), 0.15)
    for row, result in (fitted(segments, probes), fitted(segments), fitted(segments.drop(columns="probes"))):
        assert (row["purity"], row["purity_status"]) == (pytest.approx(0.55, abs=0.015), "estimated")
        assert result.calls["copy_number"].tolist() == copies_of(DIPLOID)


def test_without_a_build_a_mismatched_23_does_not_sway_the_fit():
    plain, mismatched = (fitted(tumour(DIPLOID, 0.9, extra=extra))[0] for extra in ([], [(23, 0, 150, 0.75)]))
    assert mismatched[["purity", "ploidy", "purity_status"]].equals(plain[["purity", "ploidy", "purity_status"]])
    assert pd.isna(mismatched["sex"])
