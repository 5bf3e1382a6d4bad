"""A request's battles, numbered and checked."""

import numpy as np

from evalverdict.analyses.battles.request import POSITION, BattlesRequest
from evalverdict.contract.fields import MAX_NAME_LENGTH
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import counted, listing, quoted
from evalverdict.designs.ids import Vocabulary
from evalverdict.designs.scores import Missing
from evalverdict.stats.bradley_terry import first_confounded
from evalverdict.stats.numerics import Flags, Ints, magnitude_of
from evalverdict.stats.schedule import Schedule

# So that an effect for each unit of a covariate stays finite.
_SMALLEST_COVARIATE = 1e-100


def numbered_clusters(labels: Ints | None) -> Ints | None:
    """Each battle's cluster, counted from 0; None if no two battles share one."""
    if labels is None:
        return None
    distinct, numbers = np.unique(labels, return_inverse=True)
    return numbers if len(distinct) < len(labels) else None


def unvoted(where: str, pointer: str) -> Refusal:
    detail = f"Some battles have no outcome: see {where}. Set `missing` to `drop` to leave them out."
    return Refusal("pairing_error", detail, [(pointer, detail)], "missing", [Missing.DROP.value])


class Battles:
    def __init__(self, request: BattlesRequest) -> None:
        self.warnings: list[Caveat] = []
        kept, systems = self._voted(request), Vocabulary()
        sides = np.array([systems.encode(request.first), systems.encode(request.second)])
        _check_names(sides, systems.ids())
        left, sides = np.unique(sides[:, kept], return_inverse=True)
        self.names = np.array(systems.ids(), object)[left].tolist()
        if lost := sorted(set(systems.ids()).difference(self.names)):
            self.warnings.append(caveat("missing_items", f"{listing(lost)} has no vote, and so no rating. Rerun them."))
        self.outcomes = request.outcomes[kept]
        self.has_clusters = request.clusters is not None
        self.cluster_of = numbered_clusters(Vocabulary().encode(request.clusters)[kept] if request.clusters else None)
        columns = (request.covariates or {}) | ({POSITION: np.ones(len(kept))} if request.adjust_position else {})
        self.covariate_units = {
            name: max(magnitude_of(each[kept]), _SMALLEST_COVARIATE) for name, each in columns.items()
        }
        """The schedule has each covariate in such units, so that all are of one size."""
        covariates = np.empty((len(columns), len(self.outcomes)))
        for row, (name, unit) in zip(covariates, self.covariate_units.items(), strict=True):
            row[:] = columns[name][kept] / unit
        self.schedule = Schedule(sides[0], sides[1], len(self.names), covariates)
        self._check_linked()
        self._check_covariates(request)

    def _voted(self, request: BattlesRequest) -> Flags:
        nulls = np.isnan(request.outcomes)
        if not nulls.any():
            return ~nulls
        if nulls.all():
            raise Refusal.at("/outcomes", "No battle has an outcome; give at least one")
        if request.missing is Missing.ERROR:
            raise unvoted(f"`outcomes`, at {listing(np.flatnonzero(nulls))}", f"/outcomes/{nulls.argmax()}")
        what = f"{counted(int(nulls.sum()), 'battle')} of {len(nulls):,} without an outcome"
        self.warnings.append(caveat("missing_items", f"Left out {what}. Rerun them: what fails is rarely typical."))
        return ~nulls

    def _check_linked(self) -> None:
        group_of = self.schedule.groups(np.full(len(self.outcomes), 0.5))
        if count := int(group_of.max()):
            groups = (
                [self.names[row] for row in np.flatnonzero(group_of == group)] for group in range(min(count + 1, 5))
            )
            named = "; ".join(f"({listing(group)})" for group in groups)
            message = f"{count + 1:,} groups never met: {named}. Add battles between them, or send each by itself"
            raise Refusal.at("/first", message, "pairing_error")

    def _check_covariates(self, request: BattlesRequest) -> None:
        if not self.covariate_units or (index := first_confounded(self.schedule)) is None:
            return
        name = list(self.covariate_units)[index]
        if request.adjust_position and name == POSITION:
            message = "The places follow from the systems, so the two cannot be told apart; swap some, or leave it out"
            raise Refusal.at("/adjust_position", message)
        message = "Is always 0, or follows from the systems and the other covariates; leave it out"
        raise Refusal.at(pointer_to("covariates", name), message)

    def row_of(self, name: str | None, option: str) -> int | None:
        if name is not None and name not in self.names:
            raise Refusal.at(f"/{option}", f"Is none of the systems, which are {listing(self.names, most=20)}")
        return None if name is None else self.names.index(name)


def _check_names(sides: Ints, names: list[str]) -> None:
    for code, name in enumerate(names):
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            side, row = np.argwhere(sides == code)[0]
            message = f"A system's name should have 1 to {MAX_NAME_LENGTH:,} characters"
            raise Refusal.at(f"/{('first', 'second')[side]}/{row}", message)
    if (same := sides[0] == sides[1]).any():
        message = f"{quoted(names[sides[0, same.argmax()]])} meets itself, which tells nothing; leave the battle out"
        raise Refusal.at(f"/second/{same.argmax()}", message)
