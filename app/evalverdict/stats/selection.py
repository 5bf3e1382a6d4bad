"""The winner's curse: the top score of many is too high, because luck helped it to the top."""

import numpy as np

from evalverdict.stats.numerics import Floats, Ints, Numeric, batch_sizes, generator, magnitude_of

SPLITS = 100


def corrected_best(totals: Floats, sizes: Floats, tolerance: float, rng: np.random.Generator) -> Numeric:
    """Picks the highest system on half of the units and scores it on the others, over random splits used both ways.

    `totals` is systems x units, or trials x systems x units; `sizes` counts each unit's items. Systems that tie within
    `tolerance` share the pick, which is the mean result of breaking the tie at random.
    """
    units = len(sizes)
    whole = totals.sum(axis=-1, keepdims=True)
    held_out = 0.0
    for splits in batch_sizes(SPLITS, units, 1 << 22):
        halves = rng.permuted(np.tile(np.arange(units) < units // 2, (splits, 1)), axis=1).T.astype(float)
        part, part_size = (totals.reshape(-1, units) @ halves).reshape(*totals.shape[:-1], splits), sizes @ halves
        first, second = part / part_size, (whole - part) / (sizes.sum() - part_size)
        for picking, scoring in ((first, second), (second, first)):
            picked = picking >= picking.max(axis=-2, keepdims=True) - tolerance
            held_out += ((scoring * picked).sum(axis=-2) / picked.sum(axis=-2)).sum(axis=-1)
    return held_out / (2 * SPLITS)


def order_by_content(totals: Floats, sizes: Floats) -> Ints:
    """An order of the units that depends on their scores alone, so that the splits do not follow the order of rows.

    Each unit's key is one fixed blend of its size and every system's total. Units with the same key are alike.
    """
    weights = generator(0).random(len(totals))
    keys = sizes / sizes.max()
    for weight, row in zip(weights, totals, strict=True):
        keys += weight * (row / (magnitude_of(row) or 1.0))
    return np.argsort(keys)
