"""The formulas of docs/methods.md and docs/next-step.md, written out plainly on SciPy. None calls the package."""

import itertools
import math
from functools import partial

import numpy as np
import sacrebleu
from scipy import linalg, optimize, stats
from sklearn import metrics

STAKES = (0.9, 0.7, 0.5, 0.35, 0.24, 0.16, 0.1, 0.06, 0.03, 0.012, 0.004)


def wealth(differences, mean=0.0):
    """The e-value of the fixed bets against this mean."""
    odds = (1 + mean, mean - 1)
    return np.mean([math.prod(1 + stake * (x - mean) / each for x in differences) for stake in STAKES for each in odds])


def mixture_e_value(t, n):
    k = 1 + 4 * n
    return k**-0.5 * ((n - 1 + t**2) / (n - 1 + t**2 / k)) ** (n / 2)


def mixture_critical(alpha, n):
    return optimize.brentq(lambda t: mixture_e_value(t, n) - 1 / alpha, 0, 1e6)


def t_critical(alpha, n):
    return stats.t.isf(alpha / 2, n - 1)


def first_size_to_settle(gains, stays_open, alpha=0.05, *, sequential=False):
    """The first total at which the predictive t leaves 20% for the range of estimates `stays_open(half_width)`.

    A sequential test keeps its data. Any other starts afresh, so the errors of the two samples add up.
    """
    n, sd, critical = len(gains), np.std(gains, ddof=1), mixture_critical if sequential else t_critical
    for total in itertools.count(n + 1):
        estimate = stats.t(n - 1, np.mean(gains), sd * math.sqrt(1 / n + (-1 if sequential else 1) / total))
        low, high = stays_open(critical(alpha, total) * sd / math.sqrt(total))
        if estimate.cdf(high) - estimate.cdf(low) <= 0.2:
            return total
    return None


def pooled_e_value(t, degrees, information):
    k = 1 + 8 * information
    return k**-0.5 * ((degrees + t**2) / (degrees + t**2 / k)) ** ((degrees + 1) / 2)


def pooled_critical(degrees, information, alpha=0.05):
    return optimize.brentq(lambda t: pooled_e_value(t, degrees, information) - 1 / alpha, 0, 1e6)


def pooled_look(baseline, candidate, sd, max_n):
    """An unpaired sequential look with `noise`: the gain, its half-width now and at `max_n`, its drift, and the df."""
    sides, b, c = (baseline, candidate), len(baseline), len(candidate)
    degrees = 20 + b + c - 2
    variance = (20 * sd**2 + sum(np.var(side) * len(side) for side in sides)) / degrees
    error = math.sqrt(sum(max(variance, np.var(side, ddof=len(side) > 1)) / len(side) for side in sides))
    now, then = 1 / (1 / b + 1 / c), 1 / (1 / max(b, max_n) + 1 / max(c, max_n))
    last_half_width = pooled_critical(18 + max(b, max_n) + max(c, max_n), then) * error * math.sqrt(now / then)
    estimate = np.mean(candidate) - np.mean(baseline)
    return estimate, pooled_critical(degrees, now) * error, last_half_width, error * math.sqrt(1 - now / then), degrees


def cr2(values, clusters=None, weights=None):
    """A weighted mean, each cluster's share of its error and the degrees of freedom, from the matrices of Bell and
    McCaffrey (2002) for a regression on a constant."""
    n = len(values)
    roots = np.sqrt(np.ones(n) if weights is None else np.asarray(weights, float))
    clusters = np.arange(n) if clusters is None else np.asarray(clusters)
    annihilator = np.eye(n) - np.outer(roots, roots) / (roots @ roots)
    rows = []
    for cluster in np.unique(clusters):
        own = np.flatnonzero(clusters == cluster)
        inflation = linalg.fractional_matrix_power(annihilator[np.ix_(own, own)], -0.5).real
        rows.append(roots[own] @ inflation @ annihilator[own] / (roots @ roots))
    spectrum = np.linalg.eigvalsh(np.array(rows) @ np.array(rows).T)
    return (
        np.average(values, weights=roots**2),
        np.array(rows) @ (roots * values),
        spectrum.sum() ** 2 / (spectrum**2).sum(),
    )


def satterthwaite(*terms):
    """Each term is a standard error and its degrees of freedom, and so is the result."""
    variance = sum(error**2 for error, _ in terms)
    return math.sqrt(variance), variance**2 / sum(error**4 / own for error, own in terms if error)


def with_replicates(of_items, *of_replicates):
    error, degrees = satterthwaite(of_items, *of_replicates)
    return error, min([degrees, *(error / own for own, own_degrees in of_replicates if own_degrees == 1)])


def summed_interval(estimate, *terms, confidence=0.95):
    error, degrees = satterthwaite(*terms)
    return stats.t.interval(confidence, degrees, estimate, error)


def skewness_of_mean(values, weights=None):
    """That of a weighted mean of independent values, each of which has the sample's skewness."""
    weights = np.ones(len(values)) if weights is None else np.asarray(weights)
    return stats.skew(values, bias=False) * (weights**3).sum() / (weights**2).sum() ** 1.5


def widened_interval(estimate, error, degrees, skewness, confidence=0.95):
    """Student's interval, plus what the G of Willink (2005) adds on the long side at one degree less."""
    a, r = skewness / 6, -np.sign(skewness) * stats.t.ppf((1 + confidence) / 2, degrees - 1)
    added = max(abs((np.cbrt(1 + 6 * a * (r - a)) - 1) / (2 * a)) - abs(r), 0) * error
    low, high = stats.t.interval(confidence, degrees, estimate, error)
    return low - added * (a < 0), high + added * (a > 0)


def interval_of_mean(values, confidence=0.95):
    return widened_interval(np.mean(values), stats.sem(values), len(values) - 1, skewness_of_mean(values), confidence)


OF_PREDICTIONS = {
    "f1": partial(metrics.f1_score, zero_division=0),
    "precision": partial(metrics.precision_score, zero_division=0),
    "recall": partial(metrics.recall_score, zero_division=0),
    "macro_f1": partial(metrics.f1_score, average="macro", zero_division=0),
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "mcc": metrics.matthews_corrcoef,
}
OF_RANKINGS = {"auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}
OF_TEXTS = {
    "bleu": lambda references, texts: sacrebleu.corpus_bleu(list(texts), [list(references)]).score,
    "chrf": lambda references, texts: sacrebleu.corpus_chrf(list(texts), [list(references)]).score,
}
STATISTICS = OF_PREDICTIONS | OF_RANKINGS | OF_TEXTS
"""Each takes the labels, and then the predictions or scores."""


def left_out(statistic, *columns):
    return np.array([statistic(*(np.delete(each, row) for each in columns)) for row in range(len(columns[0]))])


def jackknife_error(values_left_out):
    return np.std(values_left_out) * np.sqrt(len(values_left_out) - 1)


def delong_error(labels, baseline, candidate):
    """Of a difference of AUCs, from every pair of a positive and a negative (DeLong et al. 1988, section 2)."""
    before, after = (np.sign(each[labels == 1][:, None] - each[labels == 0]) / 2 for each in (baseline, candidate))
    return np.sqrt(sum(stats.sem((after - before).mean(axis=axis)) ** 2 for axis in (0, 1)))
