"""Changes in series. Their error rates are in tests/calibration, and their parts in tests/stats."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.datasets import nile

from evalverdict import SeriesResult, find_changes, report_html
from tests.helpers import ask, close, codes, ends, fault, history, nights, refusal

FALL = nights((20, 70), (40, 66))
HIGHER, LOWER = {"direction": "higher_is_better"}, {"direction": "lower_is_better"}


def places(entry):
    return [change.index for change in entry.changes]


def test_a_fall_is_placed_and_sized():
    found = history(FALL, labels=[f"c{night}" for night in range(60)])
    (change,) = found.changes
    assert (change.index, change.label, change.verdict, found.status) == (20, "c20", "regressed", "regressed")
    assert (change.before, change.after, change.difference) == close((70, 66, -4))
    assert (change.earliest, change.latest, change.earliest_label, change.latest_label) == (20, 20, "c20", "c20")
    # These nights show no memory, so the interval is nearly that of SciPy's pooled t-test.
    plain = stats.ttest_ind(FALL[20:], FALL[:20]).confidence_interval()
    assert ends(change.interval) == pytest.approx(plain, abs=0.03)
    assert (found.level.index, found.level.n, found.best.index) == (20, 40, 0)
    assert (
        found.summary == "'accuracy' has regressed: it stands at 66.00, against 70.00 at its best. It got worse at c20."
    )


def test_the_nile_fell_in_1899():
    # Cobb (1978): the mean flow was 1,098 up to 1898, and 850 afterwards.
    data = nile.load().data
    (change,) = history(data.volume, labels=data.year).changes
    assert (change.label, change.earliest_label <= 1899 <= change.latest_label) == (1899, True)
    assert (change.before, change.after) == close((1098, 850), 0.02)


@pytest.mark.parametrize(
    ("values", "fields", "status", "changes"),
    [
        (nights((60, 70)), {}, "steady", []),
        (FALL, LOWER, "improved", [20]),
        (FALL + nights((300, 66)), {}, "regressed", [20]),
        (FALL, {"accepted_at": 19}, "regressed", [20]),
        (FALL, {"accepted_at": 20}, "steady", [20]),
        (FALL + nights((10, 60)), {"accepted_at": 20}, "regressed", [20, 60]),
        (FALL + nights((20, 70)), {}, "improved", [20, 60]),
        (FALL + nights((20, 68)), {}, "regressed", [20, 60]),
        (nights((20, 70), (20, 76), (20, 73)), {}, "regressed", [20, 40]),
        (FALL, {"improvement_threshold": 4}, "regressed", [20]),
        (FALL, {"improvement_threshold": 4.1}, "steady", []),
        (FALL, {"improvement_threshold": 0.057, "improvement_mode": "relative"}, "regressed", [20]),
        (FALL, {"improvement_threshold": 0.058, "improvement_mode": "relative"}, "steady", []),
        (FALL + nights((20, 62)), {"improvement_threshold": 6}, "regressed", []),
        ([0.0] * 20 + [0.25] * 20, {"improvement_threshold": 9, "improvement_mode": "relative"}, "improved", [20]),
        ([*nights((30, 70)), 60], {}, "suspect", []),
        ([*nights((30, 70)), 60], {"improvement_threshold": 11}, "steady", []),
        ([*nights((30, 70)), 80], {}, "steady", []),
        ([*nights((30, 70)), 60, 60.5], {}, "regressed", [30]),
        ([*nights((30, 70)), 60, 60.5, 70], {}, "steady", []),
        ([*nights((30, 70)), 60, 50, 40, 30], {}, "suspect", []),
        ([*FALL, 50], {}, "regressed", [20]),
        ([*FALL, 80], LOWER, "suspect", [20]),
        ([1] * 7 + [0], {}, "suspect", []),
        ([0] * 7 + [1], {}, "suspect", []),
        ([1] * 7 + [0] * 2, {}, "regressed", [7]),
        ([1] * 3 + [0] * 5, {}, "regressed", [3]),
        ([0] * 9, {}, "steady", []),
        ([0.3, 0.1 + 0.2] * 9 + [0.1 + 0.2] * 20, {}, "steady", []),
        ([1000] * 20 + [1001] * 20 + [5e6] * 20, {}, "improved", [20, 40]),
        (nights((300, 70), (10, 66), (300, 70)), {}, "improved", [300, 310]),
    ],
)
def test_the_status_is_the_first_that_applies(values, fields, status, changes):
    found = history(values, **fields)
    assert (found.status, places(found), found.best is not None) == (status, changes, status == "regressed")


@pytest.mark.parametrize("steady_ones", [0, 39, 999])
def test_a_collapse_is_never_steady_however_many_series_share_alpha(steady_ones):
    others = {f"accuracy {place}": [1] * 5 for place in range(steady_ones)}
    for bad_nights in (1, 4, 8, 13):
        found = find_changes(series={"accuracy": [1] * 4 + [0] * bad_nights} | others)
        assert found.status in {"suspect", "regressed"}


def test_spikes_are_listed_and_move_no_level():
    values = nights((60, 70))
    spiked = [*values[:10], 0, *values[10:30], 1e99, *values[30:]]
    found = history(spiked)
    assert (found.changes, found.outliers, found.level.estimate) == ([], [10, 31], close(70))


def test_the_level_of_a_suspect_series_is_that_before_its_last_points():
    found = history([*nights((30, 70)), 60, 50, 40, 30])
    assert (found.outliers, found.level.estimate) == ([30, 31, 32, 33], close(70, 1e-3))


def test_a_run_of_the_usual_failures_is_no_change():
    flaky = [1, 1, 1, 1, 0, 1, 1, 1, 1, 1] * 5
    assert history([*flaky, 0, 0, 0, *flaky]).changes == []
    assert places(history([1] * 50 + [0] * 3 + [1] * 50)) == [50, 53]


def test_a_series_that_wanders_shows_only_its_plain_step():
    rng = np.random.default_rng(0)
    values = rng.normal(size=1500) + 0.5 * np.sin(np.arange(1500) / 40) - 5 * (np.arange(1500) >= 900)
    assert places(history(values)) == [900]


def test_a_small_step_is_found_in_a_long_series_that_does_not_wander():
    values = np.random.default_rng(0).normal(size=3000) - 0.3 * (np.arange(3000) >= 1500)
    (change,) = history(values).changes
    assert change.earliest <= 1500 <= change.latest


def test_missing_nights_keep_their_places_and_widen_the_range():
    (change,) = history([None, *FALL[:20], None, None, *FALL[20:]]).changes
    assert (change.index, change.earliest, change.latest) == (23, 21, 23)
    assert history([None, *FALL[:20], None, None, *FALL[20:]], accepted_at=21).status == "steady"


def test_a_series_that_is_no_longer_measured_warns():
    found = history([*FALL, None, None])
    assert (found.status, codes(found), found.values[-1]) == ("regressed", {"missing_items"}, None)


@pytest.mark.parametrize("values", [[None, None], [70], [100, 100, 0], nights((7, 70))])
def test_a_series_too_short_to_judge_says_so(values):
    found = ask("series", series=[{"name": "accuracy", "values": values}, {"name": "f1", "values": nights((8, 70))}])
    assert [each.status for each in found.series] == ["too_short", "steady"]
    assert (found.status, codes(found)) == ("too_short", {"too_few"})
    assert "too short to judge" in found.series[0].summary


def test_the_log_scale_gives_geometric_means_and_a_difference_in_logs():
    (change,) = history(np.exp(np.array(FALL) / 10), scale="log").changes
    assert (change.before, change.after, change.difference) == close((math.exp(7), math.exp(6.6), -0.4))
    relative = {"scale": "log", "improvement_mode": "relative"}
    kept = [
        history(np.exp(np.array(FALL) / 10), improvement_threshold=each, **relative).changes for each in (0.32, 0.34)
    ]
    assert list(map(len, kept)) == [1, 0]


def test_the_series_share_alpha():
    values = nights((20, 70), (20, 69))
    alone = history(values).changes[0].p_value
    found = find_changes(series={"accuracy": values, "f1": nights((40, 3)), "recall": [1, 2]})
    assert found.series[0].changes[0].p_value == close(2 * alone)
    assert find_changes(series={"accuracy": values}, alpha=alone / 2).series[0].changes == []


@pytest.mark.parametrize(
    ("name", "direction"),
    [("val_loss", "lower"), ("latency_ms", "lower"), ("gsm8k/accuracy", "higher"), ("tokens_per_second", "higher")],
)
def test_a_plain_name_tells_the_direction(name, direction):
    assert history(FALL, name=name).direction == f"{direction}_is_better"


@pytest.mark.parametrize("name", ["value", "toxicity_score", "tokens", "mmlu"])
def test_another_name_is_asked_about(name):
    problem = refusal(history, FALL, name=name)
    assert (problem.errors[0].pointer, problem.option) == ("/series/0/direction", "direction")


@pytest.mark.parametrize(
    ("fields", "further", "expected"),
    [
        ({"accepted_at": 60}, {}, ("invalid_request", "/series/0/accepted_at")),
        ({}, {"labels": ["a"]}, ("pairing_error", "/series/0/values")),
        ({"labels": ["a"]}, {}, ("pairing_error", "/series/0/labels")),
        ({"values": [None, 2, 0], "scale": "log"}, {}, ("invalid_request", "/series/0/values/2")),
        ({"values": [1, "2"]}, {}, ("invalid_request", "/series/0/values/1")),
        ({"values": [1] * 1_000_001}, {}, ("too_large", None)),
    ],
)
def test_bad_input_is_refused_where_it_is(fields, further, expected):
    assert fault("series", series=[{"name": "accuracy", "values": FALL} | fields], **further) == expected


def test_two_series_cannot_share_a_name():
    assert fault("series", series=[{"name": "f1", "values": FALL}] * 2) == ("invalid_request", "/series")


def test_python_takes_a_data_frame_with_dates():
    frame = pd.DataFrame({"accuracy": [np.nan, *FALL]}, index=pd.date_range("2026-01-01", periods=61))
    found = find_changes(series=frame, labels=frame.index)
    assert found.series[0].changes[0].label == "2026-01-22"
    assert report_html(SeriesResult.model_validate_json(found.model_dump_json())) == report_html(found)


def stepped(seed):
    rng = np.random.default_rng(seed)
    return rng.standard_t(4, 90) + rng.normal(0, 3, 3).repeat(30)


@given(st.integers(0, 10**6), st.sampled_from([-1e-90, -3.0, 1e90]), st.sampled_from([0, 1e4]))
def test_the_unit_the_origin_and_the_sign_change_nothing(seed, factor, origin):
    plain = history(stepped(seed))
    other = history((stepped(seed) + origin) * factor, **(HIGHER if factor > 0 else LOWER))
    assert (other.status, places(other), other.outliers) == (plain.status, places(plain), plain.outliers)
    assert [each.difference / factor for each in other.changes] == close(
        [each.difference for each in plain.changes], 1e-6
    )


_VALUES = st.sampled_from([None, 0, 1, -1e100, 1e100, 5e-324, 1 + 1e-15]) | st.floats(-1e100, 1e100)


@given(st.lists(st.tuples(_VALUES, st.integers(1, 12)), min_size=1, max_size=20), st.sampled_from([1e-50, 0.05, 0.99]))
@settings(max_examples=200)
def test_any_values_give_a_result_that_agrees_with_itself(stretches, alpha):
    values = [value for value, count in stretches for _ in range(count)]
    found = ask("series", series=[{"name": "accuracy", "values": values}], alpha=alpha).series[0]
    for change in found.changes:
        low, high = ends(change.interval)
        assert change.earliest <= change.index <= change.latest
        assert low <= change.difference <= high
        assert low >= 0 if change.verdict == "improved" else high <= 0
        assert change.p_value <= alpha * (1 + 1e-9)
    assert places(found) == sorted(set(places(found)))
    assert all(values[index] is not None for index in [*places(found), *found.outliers])


def test_a_rise_in_the_noise_is_seldom_a_change():
    rng, sd = np.random.default_rng(0), np.where(np.arange(100) < 67, 1, 4)
    assert np.mean([bool(history(sd * rng.normal(size=100)).changes) for _ in range(600)]) < 0.04


def test_many_clear_steps_are_not_taken_for_wander():
    found = history(np.random.default_rng(0).normal(size=1000) - 1.5 * (np.arange(1000) // 100 % 2))
    assert (found.status, places(found)) == ("regressed", pytest.approx(range(100, 1000, 100), abs=10))
