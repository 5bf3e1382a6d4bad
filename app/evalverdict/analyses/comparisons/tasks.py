"""What a comparison checks and says of its systems' tasks."""

import numpy as np
from scipy import special

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.scale import Scale
from evalverdict.contract.text import listing, number
from evalverdict.designs.ids import Vocabulary
from evalverdict.designs.scores import Missing, Scores
from evalverdict.designs.system import System, shared_tasks
from evalverdict.stats.numerics import ROUNDING

# A random mix of tasks is a fair one, so this takes more than chance.
_CHANCE_OF_A_FALSE_ALARM = 0.01


def on_shared_tasks(given: dict[str, Scores], missing: Missing) -> tuple[dict[str, Scores], list[Caveat]]:
    """Unpaired sides, keyed by their pointers. On different tasks, their difference would be one between tasks."""
    if not any(side.tasks for side in given.values()):
        return given, []
    task_of, held, names = {}, [], Vocabulary()
    for pointer, side in given.items():
        if side.tasks is None:
            message = "Is not given, and the other system has it; give `tasks` for both"
            raise Refusal.at(f"{pointer}/tasks", message, "pairing_error")
        task_of[pointer] = codes = names.encode(side.tasks)
        held.append(np.unique(codes[~np.isnan(side.scores)] if missing is Missing.DROP else codes))
    shared, unshared = np.intersect1d(held[0], held[1]), np.setxor1d(held[0], held[1])
    if not len(unshared):
        return given, []
    cause = f"Only one side has scores on the task {listing(sorted(np.array(names.ids(), object)[unshared]))}"
    if not len(shared):
        raise Refusal.at("/candidate/tasks", f"{cause}, and none is shared; run both on the same ones", "pairing_error")
    if missing is not Missing.DROP:
        message = f"{cause}; run both on the same ones, or set `missing` to `drop` to compare the shared tasks"
        raise Refusal.at("/missing", message, "pairing_error").offering("missing", [Missing.DROP.value])
    kept = {pointer: side.keeping(np.isin(task_of[pointer], shared)) for pointer, side in given.items()}
    return kept, [caveat("missing_items", f"{cause}, which was left out. Run both on the same ones.")]


def mix_caveats(baseline: System, candidate: System) -> list[Caveat]:
    """The warning for unpaired sides whose average over items favours the one that has more of an easy task."""
    if len(tasks := shared_tasks([baseline, candidate])) < 2:
        return []
    counts = np.array([[side.of_tasks[task].n_units for task in tasks] for side in (baseline, candidate)])
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    if special.chdtrc(counts.shape[1] - 1, ((counts - expected) ** 2 / expected).sum()) > _CHANCE_OF_A_FALSE_ALARM:
        return []
    message = "The sides have their tasks in different proportions, so the difference is partly one between tasks."
    return [caveat("unequal_task_mix", f"{message} Set `average` to tasks, or to items if that is meant.", doubt=True)]


def disagreement_caveats(systems: list[System], scale: Scale, difference: float) -> list[Caveat]:
    tasks = shared_tasks(systems)
    if len(tasks) < 2 or any(len(each.item_set.of_tasks) > len(tasks) for each in systems):
        return []
    before, after = (each.on_items(each.item_set.with_other_average()).on_scale(scale, "") for each in systems)
    other = after.estimate - before.estimate
    if (
        not difference
        or abs(other) <= ROUNDING * max(before.magnitude, after.magnitude)
        or (other > 0) == (difference > 0)
    ):
        return []
    used, unused = ("tasks", "items") if systems[0].item_set.stratified else ("items", "tasks")
    message = (
        f"The difference is {number(difference)} as an average over {used}, but {number(other)} over {unused}. "
        "Set `average` to the one that you care about."
    )
    return [caveat("averages_disagree", message)]
