from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from cnseg.cohort.recurrent_regions import recurrent_regions
from cnseg.core.genome import Genome
from cnseg.core.schemas.segments import SEGMENTS
from cnseg.io.results import read_regions
from cnseg.io.seg import read_segments, write_segments
from cnseg.simulation.cohort import EXAMPLE_TARGETS, Target, simulate_cohort
from cnseg.specs.recurrent import RecurrentOptions

MB = 1_000_000
HG19 = RecurrentOptions(genome="hg19")
DRIVERS = EXAMPLE_TARGETS[:3]
SIZES = {str(number): 100 * MB for number in range(1, 11)}


@pytest.fixture(scope="module")
def example():
    return simulate_cohort(40)


def cohort(events, count=12, sizes=SIZES):
    """Flat samples S0, S1... in which each of `events(index)`, as (chrom, start, end, log2), is added."""
    rows = []
    for index, (chrom, size) in ((index, item) for index in range(count) for item in sizes.items()):
        here = [event[1:] for event in events(index) if event[0] == chrom]
        edges = sorted({0, size, *(int(edge) for event in here for edge in event[:2])})
        for start, end in pairwise(edges):
            rows.append((f"S{index}", chrom, start, end, 100.0, sum(v for a, b, v in here if a <= start < b)))
    return pd.DataFrame(rows, columns=list(SEGMENTS.required)).astype({"log2": float})


def nested(index, chrom="3", at=50 * MB, log2=1.0):
    """An event over `at` whose ends differ in each sample. It is 1.3 Mb long, which gives it a weight of 0.94."""
    return chrom, at - (index + 1) * 100_000, at + (12 - index) * 100_000, log2


def table(count=12, **columns):
    return pd.DataFrame({"sample": [f"S{index}" for index in range(count)], **columns})


def places(regions):
    return regions[["type", "chrom", "peak_start", "peak_end"]].to_numpy().tolist()


def holding(regions, target):
    kind = "gain" if target.change > 0 else "loss"
    over = (regions["start"] <= target.start) & (regions["end"] >= target.end)
    return regions[(regions["type"] == kind) & (regions["chrom"] == target.chrom) & over]


def test_the_example_file_is_what_the_generator_makes(example, test_data):
    pd.testing.assert_frame_equal(read_segments([test_data / "cohort.seg"]), example[0])


@pytest.mark.parametrize("options", [HG19, None])
def test_planted_targets_are_the_only_regions(example, options):
    segments, truth = example
    regions = recurrent_regions(segments, options).regions
    assert len(regions) == 3
    for target in DRIVERS:
        (region,) = holding(regions, target).itertuples()
        planted = {row.sample for row in truth.itertuples() if target.name in row.targets}
        assert set(region.samples.split(",")) == planted
        assert region.frequency == len(planted) / 40
        assert region.end - region.start < 2 * MB
        assert region.q_value < 1e-10


def test_whole_chromosomes_are_found_by_the_arm_test(example):
    arms = recurrent_regions(example[0], HG19).arms
    found = arms[arms["q_value"] < 0.05]
    assert (found["arm"] + " " + found["type"]).tolist() == ["7p gain", "7q gain", "10p loss", "10q loss"]
    assert len(arms) == 2 * 39


def test_values_of_a_plain_region():
    result = recurrent_regions(cohort(lambda i: [nested(i)] * (i < 6)))
    (region,) = result.regions.itertuples()
    assert (region.peak_start, region.peak_end, region.score, region.frequency) == (49_900_000, 50_700_000, 0.475, 0.5)
    assert (region.start, region.end) == (49_700_000, 50_900_000)  # two carriers may drop out, not three
    top = result.scores.loc[result.scores["score"].idxmax()]
    assert top.tolist() == ["gain", "3", 49_900_000, 50_700_000, 0.475, region.q_value, 1.0, 0.5]


def test_a_second_target_is_peeled_off_beside_the_first():
    segments = cohort(lambda i: [nested(i), *[nested(i, at=60 * MB)] * (i < 6), ("3", 40 * MB, 70 * MB, 0.3)])
    regions = recurrent_regions(segments).regions
    assert places(regions) == [["gain", "3", 49_900_000, 50_100_000], ["gain", "3", 59_900_000, 60_700_000]]


def test_an_event_is_measured_from_its_arm_but_must_pass_neutral():
    def on_a_lost_arm(log2):
        return recurrent_regions(cohort(lambda i: [("3", 0, 100 * MB, -1), nested(i, log2=log2)])).regions

    assert on_a_lost_arm(np.log2(3))["score"].tolist() == [0.95]  # two copies more, like a log2 of 1 from neutral
    assert on_a_lost_arm(1).empty


def test_a_common_arm_loss_does_not_turn_into_focal_regions():
    segments, _ = simulate_cohort(150, [Target("", "10", 0, 135_534_747, -1, 0.6, "broad")], passengers=200)
    assert "10" not in set(recurrent_regions(segments, HG19).regions["chrom"])


def test_an_arm_gain_that_crosses_the_centromere_leaves_no_focal_event():
    segments = cohort(lambda i: [("8", 0, (50 + i) * MB, 0.5)], sizes=Genome.of("hg19").sizes)
    assert recurrent_regions(segments, HG19).scores.empty


def test_null_cohorts_rarely_give_a_region():
    found = [len(recurrent_regions(simulate_cohort(20, (), seed=seed)[0], HG19).regions) for seed in range(40)]
    assert np.count_nonzero(found) <= 8  # a rate of 0.1 gives more in one of 65 draws


def test_one_sample_cannot_make_a_region():
    segments = cohort(lambda i: [nested(i), ("5", MB, MB + 300_000, 6.0)] if i == 0 else [nested(i)])
    assert recurrent_regions(segments, RecurrentOptions(region_fdr=0.5)).regions["chrom"].tolist() == ["3"]


@pytest.mark.parametrize("log2", [0, 0.4])
def test_a_cohort_without_events_has_no_region(log2):
    result = recurrent_regions(cohort(lambda i: []).assign(log2=log2))
    assert result.regions.empty and result.scores.empty and result.excluded.empty
    assert result.arms["carriers"].eq(0).all() and result.arms["q_value"].eq(1).all()


def test_one_chromosome_keeps_its_zero():
    segments = cohort(lambda i: [("3", 0, (60 + i) * MB, -0.5)] * (i < 10), sizes={"3": 100 * MB})
    result = recurrent_regions(segments)
    assert set(result.scores["type"]) == {"loss"}
    assert result.arms["carriers"].tolist() == [0, 10]


def test_a_stretch_of_a_chromosome_is_judged_against_that_stretch():
    """Were the unmeasured rest of the chromosome taken for neutral, these scattered gains would seem to cluster."""
    events = [("1", (i * 7 % 12) * MB // 2, (i * 7 % 12 + 6) * MB // 2, 0.6) for i in range(12)]
    assert recurrent_regions(cohort(lambda i: [events[i]], sizes={"1": 9 * MB}), HG19).regions.empty


def test_germline_variants_are_listed_apart(example):
    (variant,) = recurrent_regions(example[0], HG19).excluded.itertuples()
    assert (variant.chrom, variant.start, variant.end) == ("4", 69_370_000, 69_490_000)
    assert variant.reason == "shared_breakpoints"
    kept = recurrent_regions(example[0], RecurrentOptions(genome="hg19", keep_germline=True))
    assert kept.excluded.empty and len(holding(kept.regions, EXAMPLE_TARGETS[-1])) == 1


def test_a_place_both_gained_and_lost_is_listed_apart():
    result = recurrent_regions(cohort(lambda i: [("2", 9 * MB + i * 5000, 10 * MB + i * 5000, (-1) ** i * 0.6)]))
    assert result.regions.empty
    assert result.excluded[["type", "reason", "frequency"]].to_numpy().tolist() == [
        [kind, "gains_and_losses", 0.5] for kind in ("gain", "loss")
    ]


def test_a_variant_neither_splits_nor_moves_a_target():
    segments = cohort(lambda i: [nested(i), ("3", 49_980_000, 50_020_000, -1.0)])
    assert places(recurrent_regions(segments).regions) == [["gain", "3", 49_900_000, 50_100_000]]


def test_an_amplicon_with_the_same_bins_in_every_sample_is_a_region():
    result = recurrent_regions(cohort(lambda i: [("3", 50 * MB, 50_300_000, 2.5)] * (i < 5)))
    assert places(result.regions) == [["gain", "3", 50 * MB, 50_300_000]]


def test_a_mask_sets_a_region_aside(example):
    mask = pd.DataFrame({"chrom": ["chr8", "chrUn"], "start": [25 * MB, 0], "end": [55 * MB, 5]})
    result = recurrent_regions(example[0], HG19, mask=mask)
    assert result.regions["chrom"].tolist() == ["7", "9"]
    assert holding(result.excluded, DRIVERS[1])["reason"].tolist() == ["masked"]


def test_a_small_mask_does_not_hide_a_target():
    mask = pd.DataFrame({"chrom": ["3"], "start": [49_800_000], "end": [50_050_000]})
    assert places(recurrent_regions(cohort(lambda i: [nested(i)]), mask=mask).regions) == [
        ["gain", "3", 50_050_000, 50_100_000]
    ]


def test_purity_restores_the_amplitude():
    segments = cohort(lambda i: [nested(i, log2=np.log2(1.5))])  # four copies in half of the cells
    scores = [
        recurrent_regions(segments, sample_table=table(purity=0.5, purity_status=status)).regions["score"].item()
        for status in ("estimated", "given", "ambiguous")
    ]
    assert scores == [0.95, 0.95, 0.55]
    assert recurrent_regions(segments, sheet=table(purity=0.5)).regions["score"].item() == 0.95


def test_normals_and_failed_samples_stay_out():
    facts = table(role=["normal", *["tumour"] * 11], qc=["pass", "fail", *["warn"] * 10])
    (region,) = recurrent_regions(cohort(lambda i: [nested(i)] * (i < 7)), sample_table=facts).regions.itertuples()
    assert (region.samples, region.frequency) == ("S2,S3,S4,S5,S6", 0.5)


def test_a_sample_table_may_cover_more_than_whole_profiles_do():
    regions = recurrent_regions(cohort(lambda i: [nested(i)]), sample_table=table(24, qc="pass")).regions
    assert regions["frequency"].tolist() == [1.0]


@pytest.mark.parametrize("options", [HG19, None])
def test_a_list_of_altered_segments_gives_the_same_regions(example, options):
    segments = example[0]
    whole, listed = (recurrent_regions(rows, options) for rows in (segments, segments[segments["log2"].abs() > 0.1]))
    columns = ["chrom", "type", "peak_start", "peak_end", "samples"]
    pd.testing.assert_frame_equal(listed.regions[columns], whole.regions[columns])
    assert listed.arms["carriers"].tolist() == whole.arms["carriers"].tolist()


def test_samples_missing_from_a_list_of_events_stay_in_the_denominator():
    segments = cohort(lambda i: [nested(i)] * (i < 6)).query("log2 != 0")
    assert recurrent_regions(segments, HG19, sheet=table(role="tumour")).regions["frequency"].tolist() == [0.5]


@pytest.mark.parametrize("options", [HG19, None])
@pytest.mark.parametrize(("x", "y"), [("X", "Y"), ("23", "24")])
@pytest.mark.parametrize("known", [True, False])
def test_sex_is_no_event(options, x, y, known):
    sizes = {{"X": x, "Y": y}.get(key, key): size for key, size in Genome.of("hg19").sizes.items()}

    def events(index):
        if index % 2:  # one X but for its pseudoautosomal tip, and a Y
            return [(x, 2_700_000 + index * 1000, sizes[x], -1.0), (y, 0, sizes[y], -1.0)]
        return [(y, 0, sizes[y], -0.6), nested(index, y, 20 * MB, -3.0)]

    facts = table(sex=["XX", "XY"] * 6) if known else None
    result = recurrent_regions(cohort(events, sizes=sizes), options, sample_table=facts)
    assert result.scores.empty and result.arms["carriers"].sum() == 0


def test_a_focal_event_on_x_is_found_in_both_sexes():
    segments = cohort(
        lambda i: [("X", 0, 100 * MB, -(i % 2)), nested(i, "X", log2=-1.0 - 9 * (i % 2))], sizes=SIZES | {"X": 100 * MB}
    )
    assert recurrent_regions(segments).regions[["chrom", "type", "score"]].to_numpy().tolist() == [["X", "loss", 0.95]]


def test_chromosome_24_of_another_species_is_an_autosome():
    sizes = {str(number): 60 * MB for number in range(1, 30)}
    assert recurrent_regions(cohort(lambda i: [nested(i, "24")], sizes=sizes)).regions["chrom"].tolist() == ["24"]


def test_contigs_that_the_build_lacks_are_left_out_with_a_warning(caplog):
    segments = cohort(lambda i: [nested(i), nested(i, "Un_1")], sizes=SIZES | {"Un_1": 60 * MB})
    assert recurrent_regions(segments, HG19).regions["chrom"].tolist() == ["3"]
    assert "hg19 lacks, such as 'Un_1'" in caplog.text


def test_confidence_bounds_hold_their_targets():
    targets = [Target(str(chrom), str(chrom), 100 * MB, 100 * MB + 1, 1, 0.2) for chrom in range(1, 11)]
    results = (recurrent_regions(simulate_cohort(60, targets, seed=seed)[0], HG19).regions for seed in range(4))
    held = [len(holding(regions, t)) for regions in results for t in targets if t.chrom in set(regions["chrom"])]
    assert len(held) >= 30 and np.mean(held) >= 0.9


def test_the_order_of_samples_and_files_changes_no_byte(cnseg, example, test_data, tmp_path):
    parts = []
    for name, rows in example[0].groupby("sample"):
        write_segments(rows.iloc[::-1], tmp_path / f"{name}.dat")
        parts.insert(0, tmp_path / f"{name}.dat")
    written = []
    for inputs in ([test_data / "cohort.seg"], parts):
        paths = {flag: tmp_path / flag.strip("-") for flag in ("--output", "--arm-test", "--scores", "--excluded")}
        cnseg("recurrent-regions", *inputs, "--genome", "hg19", *(word for pair in paths.items() for word in pair))
        written.append([path.read_bytes() for path in paths.values()])
    assert written[0] == written[1]
    pd.testing.assert_frame_equal(read_regions([tmp_path / "output"]), recurrent_regions(example[0], HG19).regions)


def test_too_few_samples_give_an_empty_table_and_say_so(cnseg, tmp_path):
    write_segments(cohort(lambda i: [nested(i)], 4), tmp_path / "four.seg")
    printed = cnseg(
        "recurrent-regions", tmp_path / "four.seg", "--output", tmp_path / "out", "--scores", tmp_path / "s"
    )
    assert "needs the segments of 5 tumours" in printed.err
    assert read_regions([tmp_path / "out"]).empty


def test_a_comma_in_a_name_does_not_split_the_carriers():
    segments = cohort(lambda i: [nested(i)] * (i < 4)).replace({"sample": {"S0": "a,b", "S1": "5%"}})
    assert recurrent_regions(segments).regions["samples"].tolist() == ["5%25,S2,S3,a%2Cb"]


def test_events_that_pile_up_at_every_chromosome_end_are_set_aside():
    def to_ends(index):
        length = (3 + index % 7) * MB
        spans = ((0, length), (100 * MB - length, 100 * MB))
        return [(str(1 + (index + k) % 10), *spans[k % 2], -0.5) for k in range(8)]

    everywhere = recurrent_regions(cohort(to_ends, 40))
    assert everywhere.regions.empty
    assert set(everywhere.excluded["reason"]) == {"chromosome_end"}


def test_a_target_at_one_chromosome_end_is_a_region():
    regions = recurrent_regions(cohort(lambda index: [("3", 0, (2 + index) * MB, -0.5)])).regions
    assert places(regions) == [["loss", "3", 0, 2 * MB]]
