"""A model judge that a few labels correct, beside ppi-python's interval."""

import numpy as np
from scipy import special

from calibration.study import Study, Trial, answer, grid
from evalverdict import ComparisonRequest, MeanRequest, compare, mean_interval, parse

ITEMS = 2000
# How often a judge gives the people's own score. Otherwise it guesses, and leniently.
SEES = {"useless": 0.0, "fair": 0.6, "good": 0.9, "nearly perfect": 0.98}
_RATINGS = np.array([0.05, 0.15, 0.3, 0.3, 0.2])


def ppi_python(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None) -> tuple[float, float]:
    """With its defaults, which tune the weight on the judge. It gives NaN for a judge that never varies."""
    from ppi_py import ppi_mean_ci

    known = ~np.isnan(labels)
    of_rest = None if weights is None else weights[~known]
    with np.errstate(invalid="ignore", divide="ignore"):
        low, high = ppi_mean_ci(labels[known], scores[known], scores[~known], alpha=0.05, w_unlabeled=of_rest)
    return low.item(), high.item()


def chosen(rng: np.random.Generator, count: int, total: int) -> np.ndarray:
    return rng.permutation(total) < count


def system(scores: np.ndarray, people: np.ndarray, known: np.ndarray) -> dict:
    return {"scores": scores, "human_scores": np.ma.MaskedArray(people, ~known)}


def mean_trial(scores, people, known, truth: float, weights=None, **columns) -> Trial:
    """`weights` are for ppi-python's unlabelled items."""
    result = mean_interval(parse(MeanRequest, system(scores, people, known) | columns))
    textbook = ppi_python(scores, np.where(known, people, np.nan), weights)
    return answer(result, result.estimate, result.interval, textbook), truth


def comparison_trial(scores, people, known, truth: float, **columns) -> Trial:
    """`scores` and `people` have a row for each side."""
    baseline, candidate = (system(*side, known) | columns for side in zip(scores, people, strict=True))
    result = compare(parse(ComparisonRequest, {"baseline": baseline, "candidate": candidate}))
    textbook = ppi_python(scores[1] - scores[0], np.where(known, people[1] - people[0], np.nan))
    return answer(result, result.difference, result.interval, textbook), truth


def _judged(rng: np.random.Generator, people: np.ndarray, judge: str, lenient: float | np.ndarray = 0.8) -> np.ndarray:
    return np.where(rng.random(people.shape) < SEES[judge], people, rng.random(people.shape) < lenient).astype(float)


def pass_rate(rng, labels, judge, rate) -> Trial:
    people = (rng.random(ITEMS) < rate).astype(float)
    return mean_trial(_judged(rng, people, judge), people, chosen(rng, labels, ITEMS), rate)


def pass_rates(rng, labels, judge, rate, better) -> Trial:
    """The judge's guesses favour the baseline."""
    rates = np.array([rate - 0.1 * better, rate])
    margins = np.sqrt(0.6) * rng.normal(size=ITEMS) + np.sqrt(0.4) * rng.normal(size=(2, ITEMS))
    people = (margins < special.ndtri(rates)[:, None]).astype(float)
    scores = _judged(rng, people, judge, np.array([[0.9], [0.6]]))
    return comparison_trial(scores, people, chosen(rng, labels, ITEMS), rates[1] - rates[0])


def rating(rng, labels, judge, scale) -> Trial:
    """People rate from 1 to 5. The judge gives such a rating too, a point too high if wrong, or a noisy percentage."""
    people = rng.choice(np.arange(1.0, 6), ITEMS, p=_RATINGS)
    sees = SEES[judge]
    if scale == "percent":
        scores = 100 * special.expit(np.sqrt(sees) * (people - 2.5) + np.sqrt(1 - sees) * rng.normal(size=ITEMS))
    else:
        wrong = np.minimum(people + 1, 5) if sees > 0.8 else rng.integers(2, 6, ITEMS)
        scores = np.where(rng.random(ITEMS) < sees, people, wrong)
    return mean_trial(scores, people, chosen(rng, labels, ITEMS), _RATINGS @ np.arange(1, 6))


def _in_clusters(rng, labels: int, clusters: int, labelled: str, sides: int) -> tuple:
    """Clusters of 20 items, in which the people's scores and the judge's bias both vary."""
    cluster_of = np.arange(20 * clusters) // 20

    def effects() -> np.ndarray:
        return 0.5 * rng.normal(size=(sides, clusters))[:, cluster_of] + rng.normal(size=(sides, len(cluster_of)))

    people = effects()
    by_item = labelled == "items"
    known = chosen(rng, labels, len(cluster_of)) if by_item else chosen(rng, labels // 20, clusters)[cluster_of]
    return people + 0.6 * effects(), people, known, cluster_of


def clustered_mean(rng, labels, clusters, labelled) -> Trial:
    (scores,), (people,), known, cluster_of = _in_clusters(rng, labels, clusters, labelled, 1)
    return mean_trial(scores, people, known, 0.0, clusters=cluster_of)


def clustered_comparison(rng, labels, clusters, labelled) -> Trial:
    scores, people, known, cluster_of = _in_clusters(rng, labels, clusters, labelled, 2)
    return comparison_trial(scores, people, known, 0.0, clusters=cluster_of)


def macro_average(rng, labels, tasks, judge, rate) -> Trial:
    """Tasks of unequal size and difficulty, each with as many labels."""
    sizes = np.linspace(100, 400, tasks).astype(int)
    task_of, rates = np.arange(tasks).repeat(sizes), 1 - (1 - rate) * np.linspace(1.5, 0.5, tasks)
    people = (rng.random(sizes.sum()) < rates[task_of]).astype(float)
    known = np.concatenate([chosen(rng, labels // tasks, size) for size in sizes])
    weights = 1 / (sizes - labels // tasks)[task_of]
    return mean_trial(_judged(rng, people, judge), people, known, rate, weights, tasks=task_of, average="tasks")


_LABELS, _TEXTBOOK = (20, 50, 100, 300), "ppi-python"
_CLUSTERS = [
    *grid(labels=(40, 100), clusters=(10, 20, 30, 100), labelled=("items",)),
    *grid(labels=(100, 300, 600), clusters=(100,), labelled=("clusters",)),
    *grid(labels=(300,), clusters=(20, 30), labelled=("items",)),
]
_UNSEEN = "Few labels meet few of a good judge's misses, so the interval allows for two more than they met."
STUDIES = [
    Study(
        name="Judge: pass rate",
        textbook=_TEXTBOOK,
        settings=grid(labels=_LABELS, judge=SEES, rate=(0.5, 0.8, 0.95)),
        ordinary=lambda at: at["labels"] >= 100 and at["rate"] <= 0.8,
        why_wide=_UNSEEN,
        draw=pass_rate,
    ),
    Study(
        name="Judge: two pass rates",
        textbook=_TEXTBOOK,
        settings=grid(
            labels=(20, 100, 300), judge=("useless", "good", "nearly perfect"), rate=(0.7, 0.95), better=(False, True)
        ),
        ordinary=lambda at: at["labels"] >= 100 and at["rate"] <= 0.8,
        why_wide=_UNSEEN,
        draw=pass_rates,
        tests=True,
    ),
    Study(
        name="Judge: ratings",
        textbook=_TEXTBOOK,
        settings=grid(labels=_LABELS, judge=SEES, scale=("1 to 5", "percent")),
        ordinary=lambda at: at["labels"] >= 100,
        why_wide=_UNSEEN,
        draw=rating,
    ),
    *(
        Study(
            name=f"Judge on clusters: {name}",
            textbook=_TEXTBOOK,
            settings=_CLUSTERS,
            ordinary=lambda at: at["clusters"] >= 50 and at["labelled"] == "items",
            draw=draw,
            tests=draw is clustered_comparison,
        )
        for name, draw in (("mean", clustered_mean), ("comparison", clustered_comparison))
    ),
    Study(
        name="Judge: macro average",
        textbook=_TEXTBOOK,
        settings=grid(labels=(100, 300), tasks=(4, 10), judge=("useless", "good"), rate=(0.7, 0.95)),
        ordinary=lambda at: at["labels"] >= 50 * at["tasks"] and at["rate"] <= 0.8,
        draw=macro_average,
    ),
]
