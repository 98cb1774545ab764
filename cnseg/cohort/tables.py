"""Regions and the score track as tables."""

import numpy as np
import pandas as pd

from cnseg.cohort.cohort import Cohort
from cnseg.cohort.events import SIGNS, UNIT, piled, sample_steps
from cnseg.cohort.peaks import Landscape
from cnseg.cohort.search import Region, Search
from cnseg.core.arrays import Ints, rounded, significant

TYPES = {1: "gain", -1: "loss"}
#: Scores are means over samples, so a large cohort needs more decimals than a log2 does.
SCORE_DECIMALS = 6


def listed_name(sample: str) -> str:
    """Return a sample's name as it stands in a comma-separated list."""
    return sample.replace("%", "%25").replace(",", "%2C")


def region_table(regions: list[Region], cohort: Cohort, reasons: bool = False) -> pd.DataFrame:
    """Return REGIONS in genome order, and with `reasons` why each was set aside."""
    regions = sorted(regions, key=lambda region: (region.start, region.end, -region.peak.landscape.sign))
    places = np.array([(r.start, r.end, r.peak.start, r.peak.end) for r in regions], dtype=np.int64).reshape(-1, 4)
    peaks, names = cohort.axis.located(places[:, 2], places[:, 3]), [listed_name(name) for name in cohort.samples.index]
    table = {
        **cohort.axis.located(places[:, 0], places[:, 1]),
        "type": pd.array([TYPES[region.peak.landscape.sign] for region in regions], dtype="str"),
        "q_value": significant([region.q_value for region in regions]),
        "frequency": rounded([region.carriers.size / len(names) for region in regions]),
        "peak_start": peaks["start"],
        "peak_end": peaks["end"],
        "score": rounded([region.peak.score * UNIT / len(names) for region in regions], SCORE_DECIMALS),
        "samples": pd.array([",".join(names[row] for row in region.carriers) for region in regions], dtype="str"),
    }
    if reasons:
        table["reason"] = pd.array([region.peak.reason for region in regions], dtype="str")
    return pd.DataFrame(table)


def _track(landscape: Landscape) -> Ints:
    """Return the rows sign, start, end, score, summed amplitude and carriers of each cell with a score."""
    events, edges = landscape.events, landscape.edges
    _, position, level = sample_steps(events)
    joins = np.diff(np.sign(level), prepend=0)
    carriers = np.cumsum(np.bincount(np.searchsorted(edges, position), joins, edges.size))[:-1].astype(np.int64)
    height = piled(landscape.first, landscape.after, events.height, edges.size - 1)
    cells = np.stack(
        [np.full(height.size, landscape.sign), edges[:-1], edges[1:], landscape.summed(), height, carriers]
    )
    return cells[:, landscape.open & (carriers > 0)]


def score_table(search: Search, cohort: Cohort) -> pd.DataFrame:
    """Return SCORES, gains first. The amplitude is the mean among the carriers."""
    tracks = [np.zeros((6, 0), dtype=np.int64), *map(_track, search.landscapes)]
    sign, start, end, score, height, carriers = np.concatenate(tracks, axis=1)
    q_values = np.ones(score.size)
    for direction in SIGNS:
        scores, inverse = np.unique(score[sign == direction], return_inverse=True)
        q_values[sign == direction] = significant(search.q_values(direction, scores))[inverse]
    return pd.DataFrame(
        {
            "type": pd.array(list(TYPES.values()), dtype="str").take((sign < 0).astype(np.int64)),
            **cohort.axis.located(start, end),
            "score": rounded(score * UNIT / len(cohort.samples), SCORE_DECIMALS),
            "q_value": q_values,
            "amplitude": rounded(height * UNIT / carriers),
            "frequency": rounded(carriers / len(cohort.samples)),
        }
    )
