"""Comparisons of macro-F1, AUC and BLEU beside the usual resampling, and how their cost grows."""

import math
from functools import partial
from pathlib import Path

import httpx
import numpy as np
from sacrebleu.metrics import BLEU
from sacrebleu.significance import PairedTest
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp
from sklearn import metrics

from benchmarks.routes import ROUTES
from benchmarks.scaling import job_for, measure
from benchmarks.timing import median_seconds, poster, report, report_at_most, taking_turns
from calibration.texts import translations

_ITEMS, _RESAMPLES, _ROUTE = 100_000, 1000, "/v1/comparisons"
_CLASSIFIERS = {"macro_f1": partial(metrics.f1_score, average="macro"), "auc": metrics.roc_auc_score}


def _answers(rng: np.random.Generator, statistic: str, items: int, classes: int = 10) -> list[np.ndarray]:
    """The labels, and then what each system gives."""
    if statistic in {"bleu", "chrf"}:
        return list(translations(rng, items, 0.42, 0.41, words=18))
    if statistic in {"macro_f1", "mcc"}:
        labels = rng.integers(classes, size=items)
        return [labels, *np.where(rng.random((2, items)) < 0.8, labels, rng.integers(classes, size=(2, items)))]
    labels = rng.integers(2, size=items)
    return [labels, *rng.normal(labels, size=(2, items))]


def _request(statistic: str, labels: np.ndarray | list[str], *given: np.ndarray | list[str]) -> dict:
    column = "scores" if statistic in {"auc", "average_precision", "median"} else "predictions"
    shared = {} if statistic == "median" else {"labels": labels}
    return {"statistic": statistic, "baseline": {column: given[0]} | shared, "candidate": {column: given[1]} | shared}


def _bootstrap(rng: np.random.Generator, statistic: str, labels: np.ndarray, *given: np.ndarray) -> None:
    for _ in range(_RESAMPLES):
        rows = rng.integers(len(labels), size=len(labels))
        for each in given:
            _CLASSIFIERS[statistic](labels[rows], each[rows])


def classifiers(client: httpx.Client, rng: np.random.Generator) -> None:
    for statistic in _CLASSIFIERS:
        columns = _answers(rng, statistic, _ITEMS)
        ours = median_seconds(poster(client, _ROUTE, _request(statistic, *columns)), 9)
        baseline = median_seconds(partial(_bootstrap, rng, statistic, *columns), 1, warm=False)
        report(
            f"`{statistic}` comparison of {_ITEMS:,} items, against a bootstrap around scikit-learn",
            ours,
            baseline,
            100,
        )


def _randomisation_test(references: list[str], *systems: list[str]) -> None:
    # Each turn tokenises afresh, as ours does.
    Tokenizer13a.__call__.cache_clear()
    TokenizerRegexp.__call__.cache_clear()
    PairedTest(list(zip("ab", systems, strict=True)), {"BLEU": BLEU(references=[references])}, None, "ar")()


def bleu(client: httpx.Client, folder: Path | None, rng: np.random.Generator) -> None:
    if folder:
        paths = sorted(folder.glob("*.txt"), key=lambda path: path.stem != "reference")
        texts = [path.read_text(encoding="utf-8").removesuffix("\n").split("\n") for path in paths]
    else:
        texts = [each.tolist() for each in _answers(rng, "bleu", 3004)]
    turns = poster(client, _ROUTE, _request("bleu", *texts)), partial(_randomisation_test, *texts)
    times = taking_turns(*(partial(median_seconds, each, 1, warm=False) for each in turns), rounds=7)
    name = folder.name if folder else "3,004 simulated lines"
    report(f"BLEU comparison of {name}, against sacreBLEU's randomisation test", *times, 2)


def _grows(work: str, small: dict, large: dict, most: float) -> None:
    operation = next(each for each in ROUTES.values() if each.path == _ROUTE)
    (seconds, memory), (more_seconds, more_memory) = (measure(job_for(operation, each)) for each in (small, large))
    report_at_most(work, more_seconds, seconds, most)
    report_at_most("its memory", more_memory, memory, most, "the memory", lambda each: f"{each:.1f} MB")


def growth(rng: np.random.Generator) -> None:
    for statistic, items in (
        ("macro_f1", 20_000),
        ("auc", 20_000),
        ("average_precision", 20_000),
        ("median", 20_000),
        ("bleu", 300),
    ):
        requests = (_request(statistic, *_answers(rng, statistic, n)) for n in (items, 10 * items))
        n_log_n = round(10 * math.log(10 * items) / math.log(items), 1)
        _grows(f"`{statistic}` of {10 * items:,} items, against {items:,}", *requests, n_log_n)
    for statistic in ("macro_f1", "mcc"):
        requests = (_request(statistic, *_answers(rng, statistic, _ITEMS, classes)) for classes in (1000, 10_000))
        _grows(f"`{statistic}` of 10,000 classes, against 1,000", *requests, 10)


def everything(client: httpx.Client, folder: Path | None, rng: np.random.Generator) -> None:
    classifiers(client, rng)
    bleu(client, folder, rng)
    growth(rng)
