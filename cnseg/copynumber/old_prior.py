"""What it costs to name a tumour's copy numbers: the prior that tells a purity from its half, or from a doubling."""

import numpy as np

from cnseg.core.arrays import FloatMatrix

#: Copy numbers from this one up are named alike: an amplicon's exact count says nothing of purity.
MOST_COPIES = 12
#: Undoubled genomes, as the shares lost and gained: from quiet to unstable, and those that mostly lose or gain.
UNDOUBLED = ((0.01, 0.01), (0.05, 0.05), (0.12, 0.12), (0.2, 0.2), (0.25, 0.3), (0.35, 0.08), (0.05, 0.25))
#: Doubled genomes, as the shares with 0 to 4 copies. They go on to lose chromosomes, and so drift from four towards
#: three; what had one copy before the doubling has two after it, and little has fewer.
DOUBLED = ((0.001, 0.01, 0.14, 0.18, 0.46), (0.001, 0.02, 0.25, 0.3, 0.33), (0.002, 0.06, 0.32, 0.38, 0.17))
#: The shares with 0 to 5 copies in the model of Wang et al., which has more homozygous loss than the others.
PUBLISHED = (0.01, 0.08, 0.81, 0.07, 0.02, 0.01)
#: Cells seldom survive without a stretch of DNA, so this share of losses takes the last copy too.
HOMOZYGOUS = 0.03
#: The shares of gains by one copy, two and so on. The last stands for all amplicons.
GAINS = np.array([0.72, 0.18, 0.06, 0.02, 0.01, 0.004, 0.002, 0.001, 0.001, 0.002])
#: A doubling doubles the earlier gains too, so those beyond four copies tail off more slowly.
DOUBLED_GAINS = np.array([0.53, 0.26, 0.1, 0.05, 0.025, 0.012, 0.008, 0.015])
#: Nothing has fewer than no copies; what seems to is a germline deletion or an artefact, and costs this many nats.
IMPOSSIBLE = 9.0


def _costs() -> FloatMatrix:
    rows = [[HOMOZYGOUS * lost, lost, 1 - lost - gained, *(gained * GAINS)] for lost, gained in UNDOUBLED]
    rows += [[*low, *((1 - sum(low)) * DOUBLED_GAINS)] for low in DOUBLED]
    rows += [[*PUBLISHED, *(PUBLISHED[-1] * GAINS[1:8])]]
    odds = np.array(rows)
    return np.column_stack([np.full(len(rows), IMPOSSIBLE), -np.log(odds / odds.sum(1, keepdims=True))])


#: For each kind of tumour, the nats that name -1 (or fewer) to MOST_COPIES (or more) copies.
NAMING = _costs()
