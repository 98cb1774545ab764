"""Which samples make up a cohort."""

import logging

import numpy as np
import pandas as pd

from cnseg.errors import InputError

_NUMBERS = ["purity", "ploidy", "baseline_copies", "neutral_log2", "compression", "unlisted_share", "altered_share"]
_WORDS = ["purity_status", "sex", "qc", "patient", "group"]

log = logging.getLogger("cnseg")


def members(calls: pd.DataFrame, samples: pd.DataFrame, sheet: pd.DataFrame | None = None) -> pd.DataFrame:
    """Return what is known of each tumour that counts, by name. The sheet has the last word on patients and groups.

    A sample without segments had no event if most of the others list only their events. A patient counts once in
    each group, by the most altered sample, since its events would otherwise recur.
    """
    facts, called = samples.set_index("sample").reindex(columns=[*_NUMBERS, *_WORDS, "role"]), calls["sample"].unique()
    if lacking := sorted(set(called) - set(facts.index)):
        raise InputError(f"sample {lacking[0]!r} has calls, but no row in the sample table. Give those of one run.")
    if sheet is not None:
        stated = sheet.groupby("sample").first().reindex(columns=["role", "patient", "group"]).astype(object)
        stated["role"] = stated["role"].where(stated["role"] == "normal")
        facts = stated.combine_first(facts.astype(dict.fromkeys(stated, object)))
    facts = facts.astype(dict.fromkeys(_NUMBERS, np.float64)).sort_index()
    facts = facts.assign(
        present=facts.index.isin(called),
        purity=facts["purity"].where(facts["purity_status"].isin(["estimated", "given"])),
        baseline_copies=facts["baseline_copies"].fillna(facts["ploidy"]).fillna(2),
    )
    facts = facts[(facts["role"] != "normal") & ~((facts["qc"] == "fail") & facts["present"])]
    facts = facts.assign(event_list=(facts["unlisted_share"] > 0) | ~facts["present"])
    if not facts["present"].all() and not facts["event_list"][facts["present"]].mean() > 0.5:
        log.info("left %d samples without segments out of the cohort", (~facts["present"]).sum())
        facts = facts[facts["present"]]
    ranked = facts[facts["patient"].notna()].sort_values("altered_share", ascending=False, kind="stable")
    if len(repeats := ranked.index[ranked.duplicated(["patient", "group"])]):
        log.info("left %d further samples of the same patients out of the cohort", len(repeats))
    return facts.drop(index=repeats)
