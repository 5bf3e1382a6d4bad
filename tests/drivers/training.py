"""A made-up training and grader, in a module that worker processes can import."""

import os
import random

GAINS = {"no-warmup": -0.1, "wider": 0.2, "huge-batch": None, "dropout": -0.2, "longer": 0.5}
RULES = {"metric": "loss", "direction": "lower_is_better"}


def train(job, adopted):
    changes = [GAINS[each] for each in (*adopted, job.hypothesis_id) if each]
    if None in changes:
        raise MemoryError("out of memory")
    return {"loss": 3 - sum(changes) + random.Random(job.seed).gauss(0, 0.01), "pid": os.getpid()}


PROMPTS = {"plain": 0.5, "terse": 0.4, "expert": 0.9, "polite": 0.55, "long": 0.3}


def grade(system, item):
    return random.Random(item).random() < PROMPTS[system]
