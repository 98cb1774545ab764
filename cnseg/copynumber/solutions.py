"""The purity fit in terms of mixtures."""

from dataclasses import dataclass, field

import numpy as np

from cnseg.copynumber import fit as lattices
from cnseg.copynumber.levels import can_centre, neutral_level, unlisted_bases
from cnseg.copynumber.likelihood import pool
from cnseg.core.arrays import FloatMatrix
from cnseg.core.mixture import Mixture
from cnseg.core.segments import Segments


@dataclass(frozen=True)
class Solution:
    mixture: Mixture
    baseline_copies: int = 2
    probability: float = 1.0


@dataclass(frozen=True)
class Fit:
    status: str
    solutions: tuple[Solution, ...]
    neutral: float = 0.0
    unlisted: float = 0.0
    purity_low: float = np.nan
    purity_high: float = np.nan
    landscape: FloatMatrix = field(default_factory=lambda: np.empty((0, 4)))

    @property
    def best(self) -> Mixture:
        return self.solutions[0].mixture

    @property
    def baseline_copies(self) -> int:
        return self.solutions[0].baseline_copies


def fit_purity(
    autosomes: Segments, purity: float | None, ploidy: float | None, compression: float | None, whole: bool
) -> Fit:
    """Fit whichever of purity and ploidy is not given."""
    compression = compression or 1.0
    if not len(autosomes.log2):
        mixture = Mixture(purity or np.nan, np.nan, 0.0, compression)
        return Fit("given" if purity else "not_estimable", (Solution(mixture),))
    unlisted, centred = 0.0 if whole else unlisted_bases(autosomes, autosomes.genome.sizes), can_centre(autosomes)
    neutral = round(neutral_level(autosomes), 4) if centred and not unlisted else 0.0
    found = lattices.fit_purity(pool(autosomes, neutral, compression, unlisted), purity, ploidy, not centred)
    solutions = []
    for one in (found.best, *found.rivals):
        shift = float(np.nan_to_num(Mixture(one.purity, one.ploidy, 0.0, compression).log2(one.baseline_copies)))
        mixture = Mixture(one.purity, one.ploidy, neutral - shift, compression)
        solutions.append(Solution(mixture, one.baseline_copies, one.chance))
    return Fit(found.status, tuple(solutions), neutral, unlisted, landscape=found.landscape)
