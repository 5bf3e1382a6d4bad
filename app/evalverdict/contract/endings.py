"""The words for how a run ended, which JSON runs and tables share."""

import functools
import re
from enum import Enum, auto

from evalverdict.contract.text import folded

GOOD = ("ok", "finished", "success", "succeeded", "complete", "completed", "done", "terminated", "keep", "discard")
_GOING = re.compile(r"running|pending|queued|waiting|scheduled|submitted|start(ed|ing)|paused|in_?progress|unfinished")
# One such word is enough, as in CUDA_OUT_OF_MEMORY or "cancelled by user", but not in "no errors".
_BAD = re.compile(
    r"(?<![a-z])(?<!no_)(?<!not_)(?<!without_)"
    r"(crash(e[ds]|ing)?|fail(ed|s|ing|ures?)?|[a-z]*error(ed|s)?|[a-z]*exception|(sig|oom)?kill(ed)?|timed?_?outs?|oom"
    r"|out_?of_?memory|cancell?ed|abort(ed)?|diverged|interrupted|preempted|pruned)(?![a-z])"
)
# As Python prints an enum, such as Optuna's TrialState.COMPLETE.
_ENUM_NAME = re.compile(r"^[a-z]*(state|status)\.")
# Only the start of a word is read, as words are cached.
_LONGEST_READ = 200


class Ending(Enum):
    GOOD = auto()
    BAD = auto()
    GOING = auto()
    UNKNOWN = auto()


def spelling(word: str) -> str:
    return _ENUM_NAME.sub("", folded(word[:_LONGEST_READ])).rstrip(".")


def ending_of(word: str) -> Ending:
    return _ending(word[:_LONGEST_READ])


@functools.lru_cache(256)
def _ending(given: str) -> Ending:
    word = spelling(given)
    if word in GOOD:
        return Ending.GOOD
    if _GOING.fullmatch(word):
        return Ending.GOING
    return Ending.BAD if _BAD.search(word) else Ending.UNKNOWN
