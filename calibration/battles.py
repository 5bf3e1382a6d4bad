"""Ratings and win rates from battles, beside the intervals that ignore the prompt."""

import functools
import math

import numpy as np
from scipy import optimize, special

from calibration.figures import Figure, rate
from calibration.study import Study, Trial, answer, grid, seeded
from evalverdict import BattleRanking, BattlesRequest, parse, rank_battles

POINTS = 400 / math.log(10)
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(40)


def _share(gaps: np.ndarray, prompt_sd: float) -> np.ndarray:
    """Over all prompts, on each of which both systems have luck of their own."""
    return special.expit(np.add.outer(gaps, math.sqrt(2) * prompt_sd * _NODES)) @ _WEIGHTS / _WEIGHTS.sum()


@functools.cache
def true_ratings(systems: int, spread: float, prompt_sd: float) -> np.ndarray:
    """Those that endless battles between all pairs would give: each system's expected points are its true ones."""
    strengths = np.linspace(-spread, spread, systems) / 2
    points = _share(np.subtract.outer(strengths, strengths), prompt_sd).sum(axis=1)
    found = optimize.fsolve(
        lambda own: special.expit(np.subtract.outer(own, own)).sum(axis=1) - points + own.sum(), strengths
    )
    return 1000 + POINTS * found


def drawn(rng, battles, systems, prompts, prompt_sd, ties, spread=2.0, further=0.0) -> dict:
    """`ties` is their share between equal systems. `further` is added to the first system's log odds."""
    # The first battles make a ring, so that all systems are linked.
    first = np.concatenate([np.arange(systems), rng.integers(systems, size=battles - systems)])
    second = (first + np.concatenate([np.ones(systems, int), rng.integers(1, systems, battles - systems)])) % systems
    prompt = rng.integers(prompts, size=battles)
    strengths = np.linspace(-spread, spread, systems) / 2 + rng.normal(0, prompt_sd, (prompts, systems))
    share = special.expit(strengths[prompt, first] - strengths[prompt, second] + further)
    tied, luck = 2 * ties * np.minimum(share, 1 - share), rng.random(battles)
    outcomes = np.where(luck < tied, 0.5, luck < tied / 2 + share)
    return {"first": first, "second": second, "outcomes": outcomes, "clusters": prompt}


def ranked(request: dict, **options) -> BattleRanking:
    return rank_battles(parse(BattlesRequest, request | {"include_pairs": False} | options))


def _ends(interval) -> tuple[float, float]:
    return interval.low, interval.high


def rating(rng, battles, systems, prompts, prompt_sd, ties, spread) -> Trial:
    """Of one system, picked at random."""
    request, name = drawn(rng, battles, systems, prompts, prompt_sd, ties, spread), str(rng.integers(systems))
    ours, ignoring = ranked(request), ranked(request, clusters=None)
    own, other = (next(row for row in each.rows if row.name == name) for each in (ours, ignoring))
    return answer(ours, own.rating, own.interval, _ends(other.interval)), true_ratings(systems, spread, prompt_sd)[
        int(name)
    ]


def win_rate(rng, battles, prompts, prompt_sd, ties, gap) -> Trial:
    """As wins minus losses, so that excluding zero is a finding."""
    request = drawn(rng, battles, 2, prompts, prompt_sd, ties, gap) | {"baseline_name": "0"}
    ours, ignoring = ranked(request), ranked(request, clusters=None)
    verdict, truth = ours.comparison, 2 * float(_share(np.array(gap), prompt_sd)) - 1 if gap else 0.0
    return answer(verdict, verdict.difference, verdict.interval, _ends(ignoring.comparison.interval)), truth


def _ranges_hold(ranking: BattleRanking, spread: float) -> bool:
    count = len(ranking.rows)
    places = [(count - int(row.name),) * 2 if spread else (1, count) for row in ranking.rows]
    return all(row.rank_low <= a and b <= row.rank_high for row, (a, b) in zip(ranking.rows, places, strict=True))


def rank_ranges(battles: int, prompts: int, spread: float, share: float) -> list[Figure]:
    rng = seeded("battle ranks", battles, prompts, spread)
    requests = [drawn(rng, battles, 10, prompts, 0.5, 0.3, spread) for _ in range(round(2000 * share))]
    held, ignoring = (
        [_ranges_hold(ranked(each, **own), spread) for each in requests] for own in ({}, {"clusters": None})
    )
    where = f"10 systems over {POINTS * spread:.0f} points, {battles:,} battles, {prompts} prompts: every range holds"
    return [rate(where, held, least=0.93), rate(f"{where}, if the prompt is ignored", ignoring)]


def position(advantage: float, share: float) -> list[Figure]:
    rng = seeded("position", advantage)
    rankings = (ranked(drawn(rng, 1000, 10, 13, 0.5, 0.3, further=advantage)) for _ in range(round(2000 * share)))
    warned = [any(warning.code == "position_bias" for warning in each.warnings) for each in rankings]
    where = f"1,000 battles, 13 prompts, the first place worth {POINTS * advantage:.0f} points: `position_bias`"
    return [rate(where, warned, **({} if advantage else {"most": 0.07}))]


def length(share: float) -> list[Figure]:
    """Equal systems, of which the last writes most, before voters who like length."""
    rng, effects, allowing, ignoring = seeded("length"), [], [], []
    for _ in range(round(2000 * share)):
        seed = rng.integers(1 << 32)
        plain = drawn(np.random.default_rng(seed), 1000, 5, 50, 0, 0.3, 0)
        longer = (plain["first"] - plain["second"]) / 4 + rng.normal(size=1000)
        # The same seed gives the same pairs again.
        request = drawn(np.random.default_rng(seed), 1000, 5, 50, 0, 0.3, 0, further=0.5 * longer)
        ours = ranked(request, covariates={"length": longer})
        effects.append(
            ours.covariates["length"].interval.low <= 0.5 * POINTS <= ours.covariates["length"].interval.high
        )
        allowing.append(_ranges_hold(ours, 0))
        ignoring.append(_ranges_hold(ranked(request), 0))
    where = "5 equal systems of unequal length, 1,000 battles"
    return [
        rate(f"{where}: the interval holds length's effect", effects, least=0.93),
        rate(f"{where}: every range holds, with the covariate", allowing, least=0.93),
        rate(f"{where}: every range holds, without it", ignoring),
    ]


_TEXTBOOK = "ignoring the prompt"
STUDIES = [
    Study(
        name="Battles: rating",
        textbook=_TEXTBOOK,
        settings=[
            *grid(battles=(60, 200), systems=(4, 20), prompts=(13, 1000), prompt_sd=(0.5,), ties=(0, 0.9), spread=(2,)),
            *grid(battles=(2000,), systems=(10,), prompts=(13, 100), prompt_sd=(0, 0.5, 1), ties=(0.4,), spread=(2,)),
            *grid(battles=(100, 1000), systems=(5,), prompts=(13, 1000), prompt_sd=(0,), ties=(0.9,), spread=(0.2,)),
        ],
        ordinary=lambda at: at["battles"] >= 1000 and at["prompts"] >= 50,
        draw=rating,
    ),
    Study(
        name="Battles: win rate",
        textbook=_TEXTBOOK,
        settings=[
            *grid(battles=(40, 400), prompts=(13, 100), prompt_sd=(0.5,), ties=(0, 0.9), gap=(0, 0.6)),
            *grid(battles=(40, 400), prompts=(13, 100), prompt_sd=(0,), ties=(0.9,), gap=(0.15,)),
        ],
        ordinary=lambda at: at["battles"] >= 100 and at["prompts"] >= 50 and at["ties"] < 0.5,
        draw=win_rate,
        tests=True,
    ),
]
PROMISES = [
    *(functools.partial(rank_ranges, *at) for at in ((100, 13, 0), (2000, 13, 0), (2000, 100, 0), (2000, 13, 2))),
    *(functools.partial(position, advantage) for advantage in (0, 0.3)),
    length,
]
