"""Wang et al.'s equations 4 to 11 and their cubic recursion."""

from functools import cache

import numpy as np


def description_length(x, purity, penalty, min_variance):
    variance = max(x.var(), min_variance)
    copies = max(np.floor((2 * 2 ** x.mean() - 2 * (1 - purity)) / purity + 0.5), 0)
    level = np.log2(max((copies * purity + 2 * (1 - purity)) / 2, 1 / 64))
    return len(x) / 2 * np.log(2 * np.pi * variance) + np.sum((x - level) ** 2) / (2 * variance) + penalty


def least_description_length(values, *model):
    @cache
    def mdl(i, length):
        splits = (mdl(i, j) + mdl(i + j, length - j) for j in range(1, length))
        return min([description_length(values[i : i + length], *model), *splits])

    return mdl(0, len(values))
