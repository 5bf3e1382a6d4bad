"""Each method's name in words."""

from evalverdict.methods.choice import METHODS

_WORDS = {method.name: method.words for method in METHODS} | {
    "none": "None: a run failed, so nothing was tested",
    "bradley_terry": "Bradley-Terry ratings on the Elo scale, with sandwich standard errors",
    "level_shifts": (
        "Shifts of level, found by segmentation once spikes are set aside. Each is tested with AR(1) errors, and "
        "allows for the search over all points and series"
    ),
    "scouted_rejects": (
        "Successive rejects on shuffled items, planned afresh in each round. Where scores often tie, a few systems try "
        "each item first, and the rest skip it if those agree"
    ),
    "mixed": "The test that suits each pair's scores",
    "wilson": "Wilson's interval",
    "clustered_wilson": "Wilson's interval at the effective sample size",
    "t": "Student's t interval",
}


def in_words(method: str) -> str:
    return _WORDS.get(method, method)
