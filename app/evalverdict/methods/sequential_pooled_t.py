"""The sequential test for unpaired runs."""

from evalverdict.designs.traits import Trait
from evalverdict.methods.method import Suits
from evalverdict.methods.sequential_t import SequentialT


class SequentialPooledT(SequentialT):
    """The pooled t-test, mixed over the true difference (Lai 1976; Wang and Ramdas 2025).

    >>> found = judge(metric_spec=SCORE, baseline=runs(3, 5, 4, 6), candidate=runs(20, 21), paired=False, max_n=9)
    >>> found.method, found.next_step.action.value
    ('sequential_pooled_t', 'adopt')
    """

    name = "sequential_pooled_t"
    words = "Gaussian-mixture t-test with the noise of both sides pooled, valid however often you look"
    suits = (Suits(Trait.RUNS, Trait.UNPAIRED, Trait.SEQUENTIAL, also=[Trait.POOLED, Trait.NOISE]),)
