"""Forecasts, whose errors are alike on neighbouring days. The p-values are SciPy's, of the clusters' means."""

from datetime import date, timedelta

import numpy as np
import pytest
from scipy import signal, stats

from tests.helpers import close, means, read_any, refusal
from tests.readers.kind_samples import SIDES, a_file_each, table


def forecasts(rng, shape, correlation=0.8):
    """The truths, and two equally good forecasts whose errors are AR(1) along the last axis."""
    shocks = rng.normal(size=(2, *shape[:-1], 100 + shape[-1]))
    errors = signal.lfilter([3], [1, -correlation], shocks)[..., 100:]
    truths = np.round(rng.normal(100, 2, shape), 3)
    return truths, dict(zip(SIDES, np.round(truths + errors, 3), strict=True))


def days(count):
    return [date(2026, 1, 1) + timedelta(n) for n in range(count)]


def p_of(truths, guesses, clusters):
    """`clusters` puts the gaps in squared error into a row for each cluster."""
    gaps = (guesses["new"] - truths) ** 2 - (guesses["old"] - truths) ** 2
    return stats.ttest_1samp(clusters(gaps).mean(axis=1), 0).pvalue


TRUTHS, GUESSES = forecasts(np.random.default_rng(1), (64,))
BY_PERIOD, BY_DAY = (p_of(TRUTHS, GUESSES, lambda gaps, n=n: gaps.reshape(n, -1)) for n in (8, 64))
ROWS = list(zip(days(64), TRUTHS, *GUESSES.values(), strict=True))
SHUFFLED = [ROWS[n] for n in np.random.default_rng(2).permutation(64)]
LAYOUTS = {
    "a file a system": a_file_each("date,actual,forecast", days(64), TRUTHS, GUESSES),
    "numbered days": a_file_each("ds,y,yhat", range(64), TRUTHS, GUESSES),
    "models that do worse than the mean": {"a.csv": table("day,actual,old,new", ROWS)},
    "in no order": {"a.csv": table("date,actual,old,new", SHUFFLED)},
    "decimal commas": {"a.csv": table("date,actual,old,new", ROWS).replace(",", ";").replace(".", ",")},
    "a total below": {"a.csv": table("date,actual,old,new", [*SHUFFLED, ["Total", 6400, 6400, 6400]])},
    "the day first": {"a.csv": table("date,actual,old,new", ([f"{day:%d/%m/%Y}", *rest] for day, *rest in SHUFFLED))},
    "one below the other": {
        "a.csv": table(
            "model,date,y_true,y_pred", ([side, *row[:2], row[2 + n]] for n, side in enumerate(SIDES) for row in ROWS)
        )
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_periods_are_clusters(tmp_path, layout):
    found = read_any(tmp_path, LAYOUTS[layout]).scores
    assert means(found) == {side: close(np.mean((each - TRUTHS) ** 2)) for side, each in GUESSES.items()}
    assert found.comparison.p_value == close(BY_PERIOD)


def test_the_clusters_can_be_turned_off(tmp_path):
    found = read_any(tmp_path, LAYOUTS["a file a system"], cluster_column="none").scores
    assert found.comparison.p_value == close(BY_DAY)


def test_a_missing_date_is_not_passed_over(tmp_path):
    files = a_file_each("id,date,actual,forecast", range(64), ["", *days(63)], TRUTHS, GUESSES)
    problem = refusal(read_any, tmp_path, files)
    assert ("Line 2 has nothing" in problem.detail, problem.option, problem.choices) == (
        True,
        "cluster_column",
        ["none"],
    )
    assert read_any(tmp_path, files, cluster_column="none").scores.comparison.p_value == close(BY_DAY)


def test_forecasts_of_counts_are_not_taken_for_classes(tmp_path):
    truths, guesses = np.round(5 * TRUTHS), {side: np.round(5 * each) for side, each in GUESSES.items()}
    files = a_file_each("ds,y,yhat", days(64), truths, guesses)
    assert refusal(read_any, tmp_path, files).choices == ["squared_error", "absolute_error"]
    found = read_any(tmp_path, files, metric="absolute_error").scores
    assert means(found) == {side: close(np.mean(abs(each - truths))) for side, each in guesses.items()}


def test_the_time_of_a_call_is_no_date_of_a_forecast(tmp_path):
    times = {side: [f"2026-01-0{n} 10:{m // 60:02}:{m % 60:02}" for m in range(64)] for n, side in enumerate(SIDES, 1)}
    found = read_any(tmp_path, a_file_each("id,timestamp,actual,predicted", range(64), times, TRUTHS, GUESSES)).scores
    assert found.comparison.p_value == close(BY_DAY)


@pytest.mark.parametrize(
    ("series", "origins", "by_series"), [(3, 4, False), (1, 16, False), (6, 4, True), (3, 1, True)]
)
def test_a_backtest_is_clustered_by_its_origins_or_its_series(tmp_path, series, origins, by_series):
    truths, guesses = forecasts(np.random.default_rng(3), (series, origins, 7))
    dates = days(7 * origins + 1)
    rows = (
        [
            s,
            dates[7 * o + h + 1],
            dates[7 * o],
            truths[s, o, h],
            guesses["old"][s, o, h],
            90,
            110,
            guesses["new"][s, o, h],
        ]
        for s, o, h in np.ndindex(truths.shape)
    )
    found = read_any(tmp_path, {"a.csv": table("unique_id,ds,cutoff,y,old,old-lo-90,old-hi-90,new", rows)}).scores
    expected = p_of(
        truths, guesses, lambda gaps: gaps.reshape(series, -1) if by_series else gaps.swapaxes(0, 1).reshape(4, -1)
    )
    assert (list(means(found)), found.comparison.p_value) == (list(SIDES), close(expected))


@pytest.mark.parametrize("header", ["ds,y", "date,loss,target"])
def test_nights_without_a_forecast_are_a_series(tmp_path, header):
    rows = ([day, truth, 100][: header.count(",") + 1] for day, truth in zip(days(64), TRUTHS, strict=True))
    assert read_any(tmp_path, {"a.csv": table(header, rows)}, direction="lower_is_better").kind == "series"


@pytest.mark.slow
def test_equal_forecasters_seldom_differ(tmp_path):
    """With periods as clusters, 5.0% of these pairs are said to differ. As independent items, 35.7% are."""
    rng, alarms = np.random.default_rng(4), []
    for _ in range(1000):
        truths, guesses = forecasts(rng, (64,))
        found = read_any(
            tmp_path, {"a.csv": table("date,actual,old,new", zip(days(64), truths, *guesses.values(), strict=True))}
        )
        alarms.append(
            [found.scores.comparison.p_value < 0.05, p_of(truths, guesses, lambda gaps: gaps[:, None]) < 0.05]
        )
    ours, independent = np.mean(alarms, axis=0)
    assert ours < 0.075
    assert independent > 0.3
