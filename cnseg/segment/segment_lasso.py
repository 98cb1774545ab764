"""segment-lasso: candidate segments from the total-variation fit."""

from functools import partial

import pandas as pd

from cnseg.segment.lasso import lasso_edges
from cnseg.segment.profile import Profile
from cnseg.segment.profiles import joined, map_profiles, segment_table, split_samples
from cnseg.segment.published import published_lasso
from cnseg.specs.segment import LassoOptions


def lasso_sample(profile: Profile, options: LassoOptions) -> pd.DataFrame:
    """Segment one sample. Without usable probes it has no segments."""
    search = published_lasso if options.model == "published" else lasso_edges
    return segment_table(profile, search(profile) if len(profile) else profile.offsets)


def segment_lasso(probes: pd.DataFrame, options: LassoOptions | None = None) -> pd.DataFrame:
    """Return candidate segments for each sample of a probe table. `bootstrap_fdr` says which to believe."""
    options = options or LassoOptions()
    return joined(map_profiles(partial(lasso_sample, options=options), split_samples(probes), options.threads))
