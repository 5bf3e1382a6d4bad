"""What a comparison checks and says of its systems' tasks."""

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.scale import Scale
from evalverdict.contract.text import listing, number
from evalverdict.scores.item_tests import magnitude
from evalverdict.scores.system import System
from evalverdict.stats.numerics import ROUNDING


def shared_tasks(baseline: System, candidate: System, *, by_task: bool) -> tuple[dict[str, list[System]], list[Caveat]]:
    """Both sides of each task. Only unpaired systems can differ in their tasks."""
    before, after = baseline.of_tasks, candidate.of_tasks
    shared = {name: [task, after[name]] for name, task in before.items() if name in after}
    if not (unshared := [name for name in before | after if name not in shared]):
        return shared, []
    cause = f"Only one side has the task {listing(unshared)}"
    if by_task:
        message = f"{cause}, so the two averages would be of different tasks; run both on the same ones"
        raise Refusal.at("/average", message, "pairing_error")
    message = f"{cause}, so the difference is partly one between tasks. Run both on the same ones."
    return shared, [caveat("unshared_tasks", message)]


def disagreement_caveats(systems: list[System], scale: Scale, difference: float) -> list[Caveat]:
    if len(systems[0].of_tasks) < 2 or systems[0].of_tasks.keys() != systems[1].of_tasks.keys():
        return []
    before, after = (each.laid_out(each.layout.with_other_average()).on_scale(scale, "") for each in systems)
    other = after.estimate - before.estimate
    if not difference or abs(other) <= ROUNDING * magnitude(before, after) or (other > 0) == (difference > 0):
        return []
    used, unused = ("tasks", "items") if systems[0].layout.stratified else ("items", "tasks")
    message = (
        f"The difference is {number(difference)} as an average over {used}, but {number(other)} over {unused}. "
        "Set `average` to the one that you care about."
    )
    return [caveat("averages_disagree", message)]
