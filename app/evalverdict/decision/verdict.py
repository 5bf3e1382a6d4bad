"""The Verdict, which runs and items share."""

from enum import StrEnum

from evalverdict.contract.results import Interval, Record, Result
from evalverdict.contract.scale import Scale
from evalverdict.decision.criteria import Direction, Goal, ImprovementMode


class Outcome(StrEnum):
    """`noise` means that no change of a size that matters was shown, not that there is none."""

    IMPROVED = "improved"
    REGRESSED = "regressed"
    NOISE = "noise"
    FAILED = "failed"


class Finding(StrEnum):
    """An outcome as people read it, which tells the kinds of `noise` apart."""

    IMPROVED = "improved"
    REGRESSED = "regressed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"
    EQUIVALENT = "equivalent"
    REAL_BUT_SMALL = "real_but_small"


class Action(StrEnum):
    """What a loop should do with the hypothesis."""

    ADOPT = "adopt"
    DISCARD = "discard"
    RUN_MORE = "run_more"
    RERUN = "rerun"
    STOP = "stop"


class GuardrailStatus(StrEnum):
    """`held`: no harm beyond the threshold. `breached`: it regressed. `unknown`: the data cannot yet tell."""

    HELD = "held"
    BREACHED = "breached"
    UNKNOWN = "unknown"


class NextStep(Record):
    """A loop's next action, and the size that it needs."""

    action: Action
    """The step."""
    n_needed: int | None
    """For `run_more`: the total of seeds or items likely to settle it, at most `max_n`.

    A side that has more keeps them. With the cause `one_look`, the size for a fresh test, but not for folds. Else null.
    """
    side: str | None = None
    """For `run_more`: which side to bring up to `n_needed`: `baseline`, `candidate` or `both`. Else null."""
    chance: float | None = None
    """With `max_n`: the predictive probability that this metric earns `adopt` there. Guardrails have their own.

    Null without a sequential test or a standard error, and once anything but `futility` has settled it.
    """
    cause: str = "verdict"
    """What set it: `verdict`, `interval`, `futility`, `guardrail`, `task`, `max_n`, `one_look`, `single_run` or
    `older_base`; or the code of a warning that keeps the change from being adopted. More may be added.
    """


class Judgement(Result):
    hypothesis_id: str | int | None
    """As given."""
    metric: str
    """The metric's name."""
    direction: Direction
    """Which way is better."""
    scale: Scale
    """The scale that was tested on."""
    verdict: Outcome
    """The answer."""
    reason: str
    """The row of the decision table that applied, such as `significant` or `below_threshold`. More may be added."""
    finding: str = ""
    """The verdict, with `noise` read as `inconclusive`, `equivalent` or `real_but_small`. More may be added."""
    summary: str = ""
    """The result in plain sentences, for a paper or a message. The wording may change."""
    rationale: str
    """The verdict and the next step in one line, for a log."""
    next_step: NextStep
    """What to do now."""
    baseline_mean: float | None = None
    """The arithmetic mean or the `statistic`, in the metric's own unit; or the `target`. Null when failed."""
    candidate_mean: float | None = None
    """The arithmetic mean or the `statistic`, in the metric's own unit."""
    baseline_sd: float | None = None
    """The sample SD of the runs or item means, in the metric's own unit; null for a `statistic` that is no mean."""
    candidate_sd: float | None = None
    """The sample SD of the runs or item means, in the metric's own unit; null for a `statistic` that is no mean."""
    difference: float | None = None
    """Candidate minus baseline; in logs on the log scale."""
    interval: Interval | None = None
    """For the difference, at 1 - `applied_alpha`."""
    improvement: float | None = None
    """The difference, signed so that positive is better, and in `relative` mode over the baseline mean's size."""
    improvement_interval: Interval | None = None
    """For the improvement. In `relative` mode it allows for the baseline's noise, and is null where it is unbounded."""
    improvement_mode: ImprovementMode
    """The mode that was used."""
    improvement_threshold: float
    """The smallest improvement that matters; 0 if it was given as a share of a baseline of zero."""
    p_value: float | None = None
    """Two-sided; null with too few runs or items."""
    adjusted_p_value: float | None = None
    """In a batch, or for a task: the corrected p-value that decided the verdict."""
    e_value: float | None = None
    """With `sequential`, outside a queue: the evidence against no change, at most 1e300. `p_value` is min(1, 1/e)."""
    significance_threshold: float
    """As given."""
    applied_alpha: float
    """The level that it was tested at: lower than `significance_threshold` with `stream`."""
    significant: bool = False
    """Whether `p_value` is at most `applied_alpha`."""
    equivalent: bool = False
    """Whether the improvement's interval lies within plus and minus the threshold."""
    n: int | None = None
    """Pairs of runs or items; unpaired, the smaller group; against a `target`, the candidate's runs.

    In a suite of runs it counts those of one task.
    """
    average: str = "mean"
    """What `baseline_mean` and `candidate_mean` are, such as `mean`, `mean over tasks` or `F1`. More may be added."""
    pass_mark: float | None = None
    """What a pass is worth, 1 or 100, if the two means are pass rates; else null."""
    target: float | None = None
    """As given."""
    sequential: bool = False
    """Whether the test can afford another look."""


class GuardrailVerdict(Judgement):
    """The verdict on a guardrail. Its `next_step` is what this guardrail alone would allow."""

    status: GuardrailStatus
    """Whether the guardrail held."""


class _Guarded(Judgement):
    detectable_difference: float | None = None
    """The true `difference` that this much data finds 80% of the time; null if there is none."""
    guardrails: list[GuardrailVerdict]
    """One for each guardrail, in the order given. They apply to a whole suite, so a task has none."""


class TaskVerdict(_Guarded):
    """The verdict on one task of a suite, decided on its `adjusted_p_value`."""

    name: str
    """The task's name."""


class ProbabilityOfImprovement(Record):
    """The chance that a run of the candidate beats a run of the baseline, on a task picked at random."""

    estimate: float
    """A tie counts half."""
    interval: Interval | None
    """At 1 - `applied_alpha`, for one look; null with one run a task, or with folds."""


class Verdict(_Guarded):
    """Whether a change is real, and what to do next."""

    baseline_name: str | None = None
    """The system to beat, if it has a name."""
    candidate_name: str | None = None
    """The changed system, if it has a name."""
    goal: Goal = Goal.IMPROVE
    """As given."""
    max_n: int | None = None
    """As given."""
    advice: str = ""
    """The next step in words, as `rationale` ends with it. The wording may change."""
    simulated: bool = False
    """Whether the scores were marked as made up."""
    tasks: list[TaskVerdict] | None = None
    """Each task by itself, in the order met; null without tasks, or when failed."""
    probability_of_improvement: ProbabilityOfImprovement | None = None
    """For a suite of runs; else null."""
