"""The usual names of columns, and when two names are the same."""

import re
from collections.abc import Collection, Iterable

from evalverdict.contract.text import folded

SYSTEM = ("system", "model", "model_id", "method", "variant", "prompt", "model_name")
ITEM = ("item", "item_id", "example_id", "doc_id", "question_id", "id")
# These name the item only where none of the above does.
ITEM_OTHERWISE = ("task_id", "instance_id", "problem_id", "sample_id")
TASK = ("task", "task_name", "benchmark", "benchmark_id", "dataset")
SEED = ("seed",)
TERMINAL = ("terminal", "status", "state")
CLUSTER, REPLICATE = ("cluster", "cluster_id"), ("replicate", "replicate_id")
NONE = "none"
"""As the name of a column for clusters, replicates or labels: use none, whatever the file has."""
COUNTERS = (
    *("epoch", "repeat", "trial", "attempt", "run", "run_id", "experiment_id"),
    *("index", "unnamed:_0", "order", "trial_index", "train_trial_index"),
)
# The first is the likeliest to be the question alone, without a system's own wording around it.
INPUT = ("question", "problem", "user_input", "instruction", "input")
# A total by one of these names is the mean of the column by that name.
MEANS = ("accuracy", "acc", "score", "reward")
ANSWER = ("answer", "response", "output", "actual_output", "model_output", "completion", "prediction", "generation")
RIGHT_ANSWER = ("target", "gold", "ground_truth", "expected_output")
HUMAN = ("human", "human_score", "human_scores", "human_label", "human_rating")
OF_RUNS = (*SYSTEM, *SEED, *TERMINAL)
KEYS = frozenset({*SYSTEM, *ITEM, *ITEM_OTHERWISE, *TASK, *SEED, *TERMINAL})
NEVER_SCORES = frozenset({*KEYS, *CLUSTER, *REPLICATE, *COUNTERS})


def pairs(name: str) -> list[tuple[str, str]]:
    """The ways to name a battle's two columns of one thing."""
    marks = [("a", "b"), ("1", "2"), ("left", "right"), ("first", "second")]
    shapes = ("{name}_{mark}", "{name}{mark}", "{mark}_{name}")
    return [(shape.format(name=name, mark=a), shape.format(name=name, mark=b)) for a, b in marks for shape in shapes]


SIDES = (*pairs("model"), *pairs("system"), *pairs("generator"), ("left", "right"), ("first", "second"))
OUTCOME = ("winner", "outcome", "outcomes", "preference")
ONE_HOT_OUTCOME = ("winner_model_a", "winner_model_b", "winner_tie")
PROMPT = ("prompt", "prompt_id", "instruction", "question", "question_id", "item", "item_id", "cluster", "cluster_id")
LENGTH = "length"

METRIC = ("metric", "metric_name", "series", "series_id", "series_name", "test", "test_name")
SERIES = (*METRIC, "name", "key", "branch")
DATE = ("date", "datetime", "timestamp")
DATE_WORDS = (*DATE, "time", "day", "night", "ts", "created", "when")
COMMIT = (
    *("commit", "commit_hash", "commit_sha", "commit_id", "sha", "git_sha", "git_commit", "git_hash", "hash"),
    *("revision", "rev", "version", "release", "tag", "build", "build_id"),
)
NIGHT_NUMBER = ("night", "day", "week", "build_number", "run_number", "build", "build_id", "revision", "step", "index")
OF_TIME = frozenset({*COMMIT, *NIGHT_NUMBER})

_PREFIX = re.compile(r"^(metrics|params|metadata|tags|measured|namedScores)\.", re.IGNORECASE)


def held(name: str) -> str:
    """A column's name in a frame. Polars takes `*` and `^...$` for patterns, but not after a space."""
    return f" {name}" if name == "*" or name.startswith("^") else name


def unprefixed(name: str) -> str:
    return _PREFIX.sub("", name.strip())


def plain(name: str) -> str:
    return folded(unprefixed(name))


def words(name: str) -> str:
    """A name with an underscore between its words, however it parts them: totalTokens is total_tokens."""
    return re.sub(r"[.,/:()\[\]]+", "_", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)))


def matching(name: str, names: Iterable[str]) -> list[str]:
    """The closest matches: as spelt, else in any case, else without a prefix such as `metrics.`."""
    names, wanted = list(names) if name else [], folded(name)
    return (
        [each for each in names if each in (name, held(name))]
        or [each for each in names if folded(each) == wanted]
        or [each for each in names if plain(each) == wanted]
    )


def first_matching(wanted: Iterable[str], names: Collection[str]) -> list[str]:
    """The matches of the first wanted name that has any."""
    return next(filter(None, (matching(name, names) for name in wanted)), [])
