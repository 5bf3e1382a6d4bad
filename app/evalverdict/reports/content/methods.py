"""Each method's name in words."""

_WORDS = {
    "none": "None: a run failed, so nothing was tested",
    "paired_t": "Paired t-test",
    "welch_t": "Welch's t-test",
    "pooled_t": "t-test with the noise of both sides pooled",
    "one_sample_t": "One-sample t-test against the target",
    "exact_mcnemar": "Exact McNemar test, with the melded interval of Fay and Lumbard (2021)",
    "exact_two_proportions": "Fisher's exact test, with the melded interval of Fay, Proschan and Brittain (2015)",
    "clustered_t": "t on item means, with standard errors that allow for repeats and clusters",
    "replicate_t": "t on item means, with example sets as a random factor",
    "stratified_t": "Stratified t, which sums the tasks' own variances",
    "weighted_t": "t on a ratio of sums, with the delta method's standard error",
    "sequential_t": "Gaussian-mixture t-test, valid however often you look",
    "sequential_pooled_t": "Gaussian-mixture t-test with the noise of both sides pooled, valid however often you look",
    "sequential_bets": "A mixture of fixed bets, valid however often you look",
    "prediction_powered": "Prediction-powered inference: the judge's scores, corrected by a line through the labels",
    "bradley_terry": "Bradley-Terry ratings on the Elo scale, with sandwich standard errors",
    "mixed": "The test that suits each pair's scores",
    "wilson": "Wilson's interval",
    "clustered_wilson": "Wilson's interval at the effective sample size",
    "t": "Student's t interval",
}


def in_words(method: str) -> str:
    return _WORDS.get(method, method)
