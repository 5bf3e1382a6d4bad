"""Expected values are from evalica, statsmodels' logistic regression, and SciPy's tests."""

import math

import evalica
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from calibration.battles import POINTS, drawn
from tests.helpers import ask, close, codes, ends, fault, refusal, with_peak_bytes

SYSTEMS = 5


def battles(seed=0, count=600, prompts=30, prompt_sd=0.7, **options):
    return drawn(np.random.default_rng(seed), count, SYSTEMS, prompts, prompt_sd, 0.4, **options)


def by_name(result, field):
    return [getattr(row, field) for row in sorted(result.rows, key=lambda row: row.name)]


def duel(wins, ties, losses, **fields):
    """The candidate comes first in every other battle."""
    shares, swapped = np.repeat([1, 0.5, 0], [wins, ties, losses]), np.arange(wins + ties + losses) % 2 == 1
    first, second = np.where(swapped, "old", "new"), np.where(swapped, "new", "old")
    outcomes = np.where(swapped, 1 - shares, shares)
    return ask("battles", first=first, second=second, outcomes=outcomes, **{"baseline_name": "old"} | fields)


def logistic(request, *covariates):
    """Coefficients with centred strengths, and their covariance by the sandwich and by the model."""
    design = np.eye(SYSTEMS)[request["first"]] - np.eye(SYSTEMS)[request["second"]]
    model = sm.GLM(request["outcomes"], np.column_stack([design[:, 1:], *covariates]), sm.families.Binomial())
    groups = np.arange(len(design)) if request["clusters"] is None else request["clusters"]
    robust = model.fit(tol=1e-13, cov_type="cluster", cov_kwds={"groups": groups, "use_correction": False})
    centring = np.eye(SYSTEMS + len(covariates))
    centring[:SYSTEMS, :SYSTEMS] -= 1 / SYSTEMS
    to_points, count = POINTS * centring[:, 1:], len(set(groups))
    sandwich = to_points @ robust.cov_params() @ to_points.T * count / (count - 1)
    plain = to_points @ model.fit(tol=1e-13).cov_params() @ to_points.T * np.mean(request["outcomes"] != 0.5)
    return to_points @ robust.params, sandwich, plain, count - 1


def test_ratings_are_evalicas():
    request = battles()
    winners = [(evalica.Winner.Y, evalica.Winner.Draw, evalica.Winner.X)[int(2 * each)] for each in request["outcomes"]]
    sides = request["first"].tolist(), request["second"].tolist()
    theirs = 400 * np.log10(evalica.bradley_terry(*sides, winners, tolerance=1e-12, limit=10_000).scores.sort_index())
    assert by_name(ask("battles", **request), "rating") == close((1000 + theirs - theirs.mean()).tolist())


@pytest.mark.parametrize("clustered", [False, True])
def test_variances_are_the_larger_of_the_sandwichs_and_the_models(clustered):
    request = battles(prompt_sd=0.2) | ({} if clustered else {"clusters": None})
    result, (estimates, sandwich, plain, degrees) = ask("battles", **request), logistic(request)
    errors = np.sqrt(np.maximum(np.diag(sandwich), np.diag(plain)))
    expected = np.transpose(stats.t.interval(0.95, degrees, 1000 + estimates, errors))
    assert np.array([ends(each) for each in by_name(result, "interval")]) == close(expected, 1e-7)
    p_values = []
    for pair in result.pairs:
        gap = np.eye(SYSTEMS)[int(pair.candidate_name)] - np.eye(SYSTEMS)[int(pair.baseline_name)]
        p_values.append(
            2 * stats.t.sf(gap @ estimates / math.sqrt(max(gap @ sandwich @ gap, gap @ plain @ gap)), degrees)
        )
    significant, adjusted, *_ = multipletests(p_values, method="holm")
    assert [pair.adjusted_p_value for pair in result.pairs] == close(adjusted.tolist(), 1e-5)
    found = [pair for pair, differs in zip(result.pairs, significant, strict=True) if differs]
    for row in result.rows:
        assert row.rank_low == 1 + sum(pair.baseline_name == row.name for pair in found)
        assert row.rank_high == SYSTEMS - sum(pair.candidate_name == row.name for pair in found)


@pytest.mark.parametrize("unit", [1, 1e-50, 1e50])
def test_covariates_and_position_are_in_rating_points(unit):
    length = np.random.default_rng(1).normal(size=600)
    request = battles(further=0.4 * length + 0.5)
    result = ask("battles", **request, covariates={"length": unit * length}, adjust_position=True)
    estimates, sandwich, plain, _ = logistic(request, length, np.ones(600))
    effects = [(each.estimate, each.standard_error) for each in result.covariates.values()]
    expected = np.column_stack([estimates, np.sqrt(np.maximum(np.diag(sandwich), np.diag(plain)))])
    assert np.array(effects) * [[unit], [1]] == close(expected[SYSTEMS:], 1e-6)
    assert by_name(result, "rating") == close((1000 + estimates[:SYSTEMS]).tolist(), 1e-7)
    assert (list(result.covariates), "position_bias" in codes(result)) == (["length", "position"], True)


@given(st.integers(0, 1000))
def test_neither_the_order_of_battles_nor_of_their_sides_moves_a_rating(seed):
    request, rng = battles(seed, 40, 8), np.random.default_rng(seed)
    swap, order = rng.random(40) < 0.5, rng.permutation(40)
    swapped = request | {
        "first": np.where(swap, request["second"], request["first"]),
        "second": np.where(swap, request["first"], request["second"]),
        "outcomes": np.where(swap, 1 - request["outcomes"], request["outcomes"]),
    }
    before, after = ask("battles", **request), ask("battles", **{name: each[order] for name, each in swapped.items()})
    for field in ("rating", "standard_error", "wins", "ties", "losses"):
        assert by_name(after, field) == close(by_name(before, field), 1e-6)
    assert sum(row.wins + row.ties + row.losses for row in before.rows) == 80


@pytest.mark.parametrize("clusters", [None, list(range(40))])
def test_two_systems_get_the_exact_sign_test(clusters):
    result = duel(22, 10, 8, clusters=clusters)
    verdict = result.comparison
    assert (verdict.p_value, verdict.verdict) == (close(stats.binomtest(22, 30).pvalue), "improved")
    assert (result.win_rate.estimate, verdict.candidate_mean, verdict.difference) == close((0.675, 0.675, 0.35))
    assert ends(result.win_rate.interval) == close(tuple((1 + end) / 2 for end in ends(verdict.interval)))
    assert [(row.name, row.wins, row.ties, row.losses) for row in result.rows] == [
        ("new", 22, 10, 8),
        ("old", 8, 10, 22),
    ]
    assert result.rows[0].rating - result.rows[1].rating == close(400 * math.log10(27 / 13))


def test_graded_votes_get_the_t_test_and_intervals_as_narrow_as_their_spread():
    shares = np.random.default_rng(2).normal(0.52, 0.05, 200)
    result = ask("battles", first=["old"] * 200, second=["new"] * 200, outcomes=1 - shares)
    expected = stats.ttest_1samp(shares, 0.5)
    assert result.comparison.p_value == close(expected.pvalue)
    assert ends(result.win_rate.interval) == close(tuple(expected.confidence_interval()))
    assert (result.candidate_name, result.n_significant, codes(result)) == ("new", 1, set())


def test_votes_on_one_prompt_count_once():
    repeated = duel(70, 0, 30, clusters=np.arange(100) // 10)
    assert (duel(70, 0, 30).comparison.verdict, repeated.comparison.verdict) == ("improved", "noise")
    assert (repeated.n_clusters, "few_clusters" in codes(repeated)) == (10, True)
    alone = duel(70, 0, 30, clusters=[1] * 100)
    assert (alone.rows[0].interval, alone.win_rate.interval, "too_few" in codes(alone)) == (None, None, True)


def test_a_system_seen_on_few_prompts_has_their_degrees_of_freedom():
    request = battles(count=2000, prompts=50)
    kept = (request["clusters"] < 4) | ((request["first"] > 0) & (request["second"] > 0))
    result = ask("battles", **{name: column[kept] for name, column in request.items()})
    reaches = np.subtract([each.high for each in by_name(result, "interval")], by_name(result, "rating"))
    assert reaches / by_name(result, "standard_error") == close(stats.t.isf(0.025, [3, 49, 49, 49, 49]))
    assert "few_clusters" in codes(result)


def test_a_named_pair_is_judged_on_its_direct_battles_alone():
    request = battles() | {"clusters": None}
    result = ask("battles", **request, baseline_name="1", candidate_name="3")
    direct = np.isin(request["first"], (1, 3)) & np.isin(request["second"], (1, 3))
    shares = np.where(request["first"] == 3, request["outcomes"], 1 - request["outcomes"])[direct]
    assert result.comparison.p_value == close(stats.binomtest(sum(shares == 1), sum(shares != 0.5)).pvalue)
    assert (result.comparison.n, result.n_pairs) == (direct.sum(), 10)
    against_one = ask("battles", **request, baseline_name="1")
    assert (against_one.comparison, against_one.n_pairs, against_one.rows[0].rank_low) == (None, 4, None)


def test_a_pair_that_never_met_has_the_gap_of_the_chain_between_them():
    chain = {"first": ["a", "b"] * 400, "second": ["b", "c"] * 400, "outcomes": [1] * 600 + [0] * 200}
    result = ask("battles", **chain, baseline_name="c", candidate_name="a")
    # Each link has odds of 3 to 1, and the variance of a binomial's log odds.
    gap, error = 2 * POINTS * math.log(3), POINTS * math.sqrt(2 / (400 * 0.75 * 0.25))
    assert ends(result.gap.interval) == close((gap - 1.96 * error, gap + 1.96 * error), 1e-3)
    assert result.summary.startswith("a never met c. By their battles with others, it is rated 382 points higher")


def test_a_pair_that_never_met_has_no_verdict():
    chain = {"first": ["a", "b"] * 2, "second": ["b", "c"] * 2, "outcomes": [1, 1, 0, 0]}
    result = ask("battles", **chain, baseline_name="a", candidate_name="c")
    assert (result.win_rate, result.comparison, "too_few" in codes(result)) == (None, None, True)


def test_a_baseline_that_only_the_order_chose_is_said_to_be_a_guess():
    assert "assumed_baseline" in codes(duel(22, 10, 8, baseline_name=None))
    assert duel(22, 10, 8, baseline_name=None, candidate_name="new").comparison.verdict == "improved"


def test_a_loop_on_battles_takes_a_comparisons_rules():
    rules = {"sequential": True, "max_n": 500, "improvement_threshold": 0.1, "hypothesis_id": "h"}
    ours = duel(22, 10, 8, **rules).comparison
    sides = {"baseline": {"scores": [0] * 32 + [1] * 8}, "candidate": {"scores": [1] * 22 + [0] * 18}}
    expected = ask("comparisons", **sides, **rules)
    assert (ours.e_value, ours.next_step, ours.hypothesis_id) == (close(expected.e_value), expected.next_step, "h")


def test_position_bias_is_what_the_ratings_do_not_explain():
    always = ask("battles", first=["a", "b"] * 30, second=["b", "a"] * 30, outcomes=[1] * 60)
    assert (always.first_share.estimate, "position_bias" in codes(always)) == (1, True)
    assert "position_bias" in codes(ask("battles", **battles(further=-0.5)))
    # The better system is shown first nine times in ten, and wins 80% from either place.
    outcomes = [1, 1, 1, 1, 0] * 36 + [0, 0, 0, 0, 1] * 4
    earned = ask("battles", first=["a"] * 180 + ["b"] * 20, second=["b"] * 180 + ["a"] * 20, outcomes=outcomes)
    assert (earned.first_share.interval.low > 0.5, "position_bias" in codes(earned)) == (True, False)


def test_a_verdict_that_length_explains_says_so():
    rng = np.random.default_rng(3)
    length = rng.normal(-1, 1, 400)
    outcomes = rng.random(400) < stats.logistic.cdf(length)
    result = ask("battles", first=["old"] * 400, second=["new"] * 400, outcomes=outcomes, covariates={"length": length})
    assert (result.comparison.verdict, codes(result)) == ("improved", {"explained_by_covariates"})


def test_a_verdict_that_length_turns_round_says_so():
    rng = np.random.default_rng(3)
    length = rng.normal(-3, 1.5, 2000)
    # At equal lengths the old system is clearly the better, though it loses most of its battles.
    outcomes = rng.random(2000) < stats.logistic.cdf(length + 1.5)
    sides = {"first": ["old"] * 2000, "second": ["new"] * 2000}
    result = ask("battles", **sides, outcomes=outcomes, covariates={"length": length})
    assert (result.rows[0].name, result.pairs[0].significant, result.comparison.verdict) == ("old", True, "improved")
    assert result.comparison.next_step.cause == "explained_by_covariates"


def test_a_gap_has_the_degrees_of_the_system_that_met_fewer_prompts():
    rng = np.random.default_rng(5)
    second, clusters = np.repeat([1, 2], [240, 60]), np.append(np.arange(240) % 40, np.arange(60) % 3)
    outcomes = 1.0 * (rng.random(300) < np.where(second == 1, 0.5, 0.3))
    result = ask("battles", first=[0] * 300, second=second, outcomes=outcomes, clusters=clusters, baseline_name="0")
    gap = next(row.against_baseline for row in result.rows if row.name == "2")
    # The gap is the log odds of these 60 battles alone. Their 3 prompts leave 2 degrees of freedom.
    lost = 1 - outcomes[240:]
    information = 60 * lost.mean() * (1 - lost.mean())
    sandwich = 3 / 2 * (np.bincount(clusters[240:], lost - lost.mean()) ** 2).sum() / information**2
    error = POINTS * math.sqrt(max(sandwich, 1 / information))
    assert ends(gap.interval) == close(stats.t.interval(0.95, 2, POINTS * stats.logistic.ppf(lost.mean()), error), 1e-6)


@pytest.mark.parametrize(
    ("record", "rules", "step"),
    [
        ((100, 100, 100), {"goal": "no_worse", "improvement_threshold": 0.2}, ("adopt", "interval")),
        ((100, 100, 100), {"improvement_threshold": 0.2}, ("discard", "interval")),
        ((50, 20, 50), {"max_n": 400, "futility": 0.1}, ("discard", "futility")),
        ((30, 20, 30), {"max_n": 400, "futility": 0.1}, ("run_more", "interval")),
        ((50, 20, 50), {"max_n": 120}, ("stop", "max_n")),
    ],
)
def test_a_pair_takes_the_loops_rules_as_items_do(record, rules, step):
    wins, losses = np.repeat([1, 0, 0], record), np.repeat([0, 0, 1], record)
    ours = duel(*record, **rules).comparison.next_step
    assert (ours.action, ours.cause) == step
    assert ours == ask("comparisons", baseline={"scores": losses}, candidate={"scores": wins}, **rules).next_step


def test_no_worse_on_battles_needs_its_tolerance():
    assert refusal(duel, 5, 0, 5, goal="no_worse").errors[0].pointer == "/improvement_threshold"


def test_an_undefeated_system_gets_one_tie_and_leaves_the_others_gap_alone():
    first, second = ["a"] * 6 + ["b"] * 4, ["b"] * 6 + ["c"] * 4
    result = ask("battles", first=first, second=second, outcomes=[1] * 9 + [0])
    assert -np.diff(by_name(result, "rating")) == close(400 * np.log10([6.5 / 0.5, 3]))
    assert [each.message.split(".")[0] for each in result.warnings if each.code == "undefeated"] == [
        "'a' never lost or never won"
    ]


def test_an_undefeated_group_and_a_covariate_that_decides_all_get_the_prior_too():
    groups = {"first": list("aaccab"), "second": list("bbddcd"), "outcomes": [1, 0, 1, 0, 1, 1]}
    length = np.random.default_rng(4).normal(size=50)
    by_length = {"first": ["a"] * 50, "second": ["b"] * 50, "outcomes": length > 0, "covariates": {"length": length}}
    for result in (ask("battles", **groups), ask("battles", **by_length)):
        assert "undefeated" in codes(result)
        assert all(500 < row.rating < 1500 and row.standard_error < 500 for row in result.rows)


def test_nothing_but_ties_is_a_shared_rank_with_intervals_of_real_width():
    result = duel(0, 30, 0)
    assert [(row.rank, row.rating) for row in result.rows] == [(1, 1000)] * 2
    assert (result.comparison.p_value, result.rows[0].standard_error > 0, "small_sample" in codes(result)) == (
        1,
        True,
        True,
    )


PAIR = {"first": ["a", "b", "a", "b"], "second": ["b", "a", "b", "a"], "outcomes": [1, 0, 0.5, 1]}


@pytest.mark.parametrize(
    ("change", "code", "pointer"),
    [
        ({"outcomes": [1, 0, 2, 1]}, "invalid_request", "/outcomes/2"),
        ({"outcomes": [1, 0, 1]}, "pairing_error", "/outcomes"),
        ({"outcomes": [1, None, 1, 0]}, "pairing_error", "/outcomes/1"),
        ({"outcomes": [None] * 4, "missing": "drop"}, "invalid_request", "/outcomes"),
        ({"missing": "zero"}, "invalid_request", "/missing"),
        ({"second": ["b", "b", "b", "a"]}, "invalid_request", "/second/1"),
        ({"second": ["b", "a", "", "a"]}, "invalid_request", "/second/2"),
        ({"clusters": [1]}, "pairing_error", "/clusters"),
        ({"covariates": {"x": [1, 2]}}, "pairing_error", "/covariates/x"),
        ({"covariates": {"x": [0, 0, 0, 0]}}, "invalid_request", "/covariates/x"),
        ({"covariates": {"size": [7, -7, 7, -7]}}, "invalid_request", "/covariates/size"),
        ({"covariates": {"x": [1, 2, 3, 5], "y": [2, 4, 6, 10]}}, "invalid_request", "/covariates/y"),
        ({"first": ["a"] * 4, "second": ["b"] * 4, "adjust_position": True}, "invalid_request", "/adjust_position"),
        ({"baseline_name": "c"}, "invalid_request", "/baseline_name"),
        ({"baseline_name": "a", "candidate_name": "a"}, "invalid_request", "/candidate_name"),
        ({"second": list("bacc"), "candidate_name": "a"}, "invalid_request", "/baseline_name"),
        ({"second": list("bacc"), "sequential": True}, "invalid_request", "/sequential"),
    ],
)
def test_bad_battles_are_refused(change, code, pointer):
    assert fault("battles", **PAIR | change) == (code, pointer)


def test_groups_that_never_met_are_named():
    problem = refusal(ask, "battles", first=list("aacc"), second=list("bbdd"), outcomes=[1, 0, 1, 0])
    assert (problem.code, "('a', 'b'); ('c', 'd')" in problem.detail) == ("pairing_error", True)


def test_battles_without_a_vote_are_dropped_on_request():
    longer = {"first": ["c", *PAIR["first"]], "second": ["a", *PAIR["second"]], "outcomes": [None, *PAIR["outcomes"]]}
    result = ask("battles", **longer, missing="drop")
    assert (result.rows, "missing_items" in codes(result)) == (ask("battles", **PAIR).rows, True)


def test_the_limits_cover_battles():
    def ring(systems, count, **fields):
        first = np.arange(count) % systems
        return refusal(ask, "battles", first=first, second=(first + 1) % systems, outcomes=np.ones(count), **fields)

    assert "1,000,000 battles" in ring(2, 1_000_001).detail
    assert "1,000 systems" in ring(1001, 1001).detail
    long_names = [f"{name:01000}" for name in range(1000)]
    wordy = {"first": long_names, "second": long_names[1:] + long_names[:1], "outcomes": [1] * 1000}
    assert fault("battles", **wordy)[0] == "too_much_work"


def test_no_matrix_of_battles_or_prompts_by_systems_is_built():
    count, systems = 40_000, 300
    request = drawn(np.random.default_rng(5), count, systems, 100, 0, 0.3) | {"clusters": np.arange(count) // 2}
    _, peak = with_peak_bytes(ask, "battles", **request, include_pairs=False)
    assert peak < 8 * (count // 2) * systems / 2
