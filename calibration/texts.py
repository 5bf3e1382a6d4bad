"""BLEU and chrF on made-up translations. The truth is sacreBLEU's figure for the pool that lines are drawn from."""

import math
from functools import cache

import numpy as np
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from calibration.figures import Figure, rate
from calibration.study import Study, Trial, answer, around, grid, seeded
from evalverdict import compare
from evalverdict.stats.statistics.text_overlap import Bleu, CharacterF

_METRICS = {"bleu": (Bleu, BLEU), "chrf": (CharacterF, CHRF)}
# Each system's share of wrong words, and the share of lines on which the candidate writes what the baseline does.
_KINDS = {
    "ordinary": (0.42, 0.36, 0.1),
    "near-perfect": (0.01, 0.001, 0.0),
    "seldom differ": (0.42, 0.05, 0.96),
    "poor, and seldom mended": (0.8, 0.05, 0.98),
}
_POOL, _WORDS = 4000, 2000


def translations(rng: np.random.Generator, lines: int, *wrong: float, words: int = 9) -> np.ndarray:
    """The references, then each system's lines. Lengths are lognormal, and some lines are hard for every system."""
    vocabulary = np.array(["".join(rng.choice(list("aeiounrstldkm"), rng.integers(2, 8))) for _ in range(_WORDS)])
    zipf = 1 / np.arange(1, _WORDS + 1)
    texts = np.empty((1 + len(wrong), lines), object)
    for line in range(lines):
        length, hardness = math.ceil(words * rng.lognormal(0, 0.5)), rng.gamma(4, 0.25)
        reference, *others = rng.choice(vocabulary, (len(texts), length), p=zipf / zipf.sum())
        texts[0, line] = " ".join(reference)
        for place, (share, other) in enumerate(zip(wrong, others, strict=True), 1):
            luck = rng.random(length) / hardness
            texts[place, line] = " ".join(np.where(luck < share, other, reference)[luck > share / 10])
    return texts


@cache
def _pool(kind: str) -> np.ndarray:
    rng, (*wrong, same) = seeded("texts", kind), _KINDS[kind]
    texts = translations(rng, _POOL, *wrong)
    texts[2] = np.where(rng.random(_POOL) < same, texts[1], texts[2])
    return texts


@cache
def _known(statistic: str, kind: str) -> tuple[float, list[np.ndarray]]:
    """The true difference, and each system's counts for the textbook."""
    (ours, theirs), (references, *systems) = _METRICS[statistic], _pool(kind).tolist()
    before, after = (theirs().corpus_score(each, [references]).score for each in systems)
    return after - before, [ours.count(zip(each, references, strict=True)) for each in systems]


def _compared(statistic: str, references: np.ndarray, *systems: np.ndarray):
    baseline, candidate = ({"predictions": each, "labels": references} for each in systems)
    return compare(baseline=baseline, candidate=candidate, statistic=statistic)


def pairs(rng, items, statistic, kind) -> Trial:
    rows, (truth, counts) = rng.integers(_POOL, size=items), _known(statistic, kind)
    found = _compared(statistic, *_pool(kind)[:, rows])
    before, after = (_METRICS[statistic][0](each[rows]).influences() for each in counts)
    return answer(found, found.difference, found.interval, around(found.difference, math.hypot(*after - before))), truth


def _shuffled(rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """A coin gives each line's two translations to the two systems, which are thus equally good."""
    texts = _pool("ordinary")[:, rng.choice(_POOL, 300, replace=False)]
    return texts[0], *rng.permuted(texts[1:], axis=0)


def false_positives(share: float) -> list[Figure]:
    rng = seeded("BLEU")
    false = [_compared("bleu", *_shuffled(rng)).verdict != "noise" for _ in range(round(3000 * share))]
    return [rate("BLEU on 300 lines", false, most=0.06)]


def sacrebleus_false_positives(share: float) -> list[Figure]:
    rng, false = seeded("sacreBLEU"), []
    for _ in range(round(1000 * share)):
        references, *systems = (each.tolist() for each in _shuffled(rng))
        named = list(zip(("baseline", "candidate"), systems, strict=True))
        _, results = PairedTest(named, {"BLEU": BLEU(references=[references])}, None, "bs")()
        false.append(results["BLEU"][1].p_value < 0.05)
    return [rate("The same, by sacreBLEU's paired bootstrap", false)]


TASKS = [false_positives, sacrebleus_false_positives]
STUDIES = [
    Study(
        name="Texts: comparison",
        textbook="plain jackknife",
        settings=grid(items=(50, 300), statistic=_METRICS, kind=_KINDS),
        ordinary=lambda at: at["items"] >= 300 and at["kind"] == "ordinary",
        draw=pairs,
        trials=1000,
        least=0.93,
        most_width=1.15,
        tests=True,
    )
]
