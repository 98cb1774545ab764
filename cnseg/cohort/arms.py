"""Are some arms gained or lost more often than each sample's own number of arm changes explains?"""

import numpy as np
import pandas as pd

from cnseg.cohort.axis import SEX_LINKED
from cnseg.cohort.broad import ArmLevels
from cnseg.cohort.cohort import Cohort
from cnseg.cohort.null import count_tail, step_up
from cnseg.core.arrays import Floats, rounded, significant

#: A sample's arm is judged if segments cover this share of it.
LEAST_COVER = 0.25
#: A contig under this share of a typical chromosome is not an arm.
LEAST_LENGTH = 0.05
#: An X is compared with those of the same sex, of which there must be this many.
LEAST_OF_A_SEX = 3


def _levels(cohort: Cohort, arms: ArmLevels) -> Floats:
    """Return each sample's median on each arm, NaN where it cannot be judged."""
    axis = cohort.axis
    chrom = axis.arms["chrom"].to_numpy(np.int64)
    contig = (axis.high - axis.low)[chrom] < LEAST_LENGTH * axis.mean_length
    levels = np.where((arms.cover < LEAST_COVER) | contig, np.nan, arms.median)
    judged = np.where(axis.has_key(SEX_LINKED)[chrom], np.nan, levels)
    for arm in np.flatnonzero(axis.has_key(["X"])[chrom]):
        for sex in ("XX", "XY"):
            peers = (cohort.samples["sex"] == sex).to_numpy() & ~np.isnan(levels[:, arm])
            if peers.sum() >= LEAST_OF_A_SEX:
                judged[peers, arm] = levels[peers, arm] - np.median(levels[peers, arm])
    return judged


def arm_test(cohort: Cohort, arm_levels: ArmLevels, min_amplitude: float) -> pd.DataFrame:
    """Return a row for each arm and direction. The null deals each sample's changed arms out at random."""
    levels = _levels(cohort, arm_levels)
    known = ~np.isnan(levels)
    tested = np.repeat(np.flatnonzero(known.any(axis=0)), 2)
    counts, expected, p_values = np.zeros(tested.size, dtype=np.int64), np.zeros(tested.size), np.ones(tested.size)
    for row, sign in enumerate((1, -1)):
        changed = sign * levels >= min_amplitude
        chances = changed.sum(axis=1) / np.maximum(known.sum(axis=1), 1)
        counts[row::2], expected[row::2] = changed.sum(axis=0)[tested[::2]], chances.sum()
        p_values[row::2] = count_tail(chances, counts[row::2])
    arms, total = cohort.axis.arms.iloc[tested], len(cohort.samples)
    return pd.DataFrame(
        {
            "arm": arms["arm"].astype("str").array,
            **cohort.axis.located(arms["start"].to_numpy(np.int64), arms["end"].to_numpy(np.int64)),
            "type": pd.array(["gain", "loss"] * (tested.size // 2), dtype="str"),
            "carriers": counts,
            "frequency": rounded(counts / total),
            "expected_frequency": rounded(expected / total),
            "p_value": significant(p_values),
            "q_value": significant(step_up(p_values * tested.size)),
        }
    )
