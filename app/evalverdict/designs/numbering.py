"""Giving every item one number across all systems. With tasks, an item is its task and its id."""

from collections.abc import Sequence

import numpy as np

from evalverdict.contract.refusal import Refusal
from evalverdict.contract.text import quoted
from evalverdict.designs.ids import Vocabulary
from evalverdict.designs.scores import Scores
from evalverdict.stats.clusters import Clusters
from evalverdict.stats.numerics import Ints

_NO_CLUSTER = -1


class Numbering:
    """The items and tasks of systems that are keyed by their pointers, numbered in the order met."""

    def __init__(self, given: dict[str, Scores]) -> None:
        self._given, self._ids, self.tasks = given, Vocabulary(), Vocabulary()
        self.item_of = self._id_codes()
        """For each system, each score's item."""
        self.n_items = 1 + max(int(codes.max()) for codes in self.item_of)
        self._id_of = np.arange(self.n_items)
        self.task_of: Ints | None = None
        if any(scores.tasks for scores in given.values()):
            self._tell_tasks_apart()

    def _id_codes(self) -> list[Ints]:
        given = self._given
        if all(scores.items is None for scores in given.values()):
            positions = {len(scores.scores): np.arange(len(scores.scores)) for scores in given.values()}
            return [positions[len(scores.scores)] for scores in given.values()]
        numbered = [self._ids.encode(scores.items or range(len(scores.scores))) for scores in given.values()]
        for pointer, scores in given.items():
            # Ids from 1 against positions from 0 would otherwise pair every score with its neighbour's.
            if scores.items is None and len(scores.scores) != len(self._ids):
                message = "Is not given, and the other ids are not the positions from 0; give `items` for every system"
                raise Refusal.at(f"{pointer}/items", message, "pairing_error")
        return numbered

    def _task_list(self, pointer: str) -> Sequence[str | int]:
        """A system that lists the very same items as another may leave their tasks to that one."""
        own = self._given[pointer]
        lender = own if own.tasks else next(scores for scores in self._given.values() if scores.tasks)
        if lender is not own and (lender.items != own.items or len(lender.scores) != len(own.scores)):
            message = "Is not given, and another system has it; give `tasks` for every system"
            raise Refusal.at(f"{pointer}/tasks", message, "pairing_error")
        return lender.tasks or ()

    def _tell_tasks_apart(self) -> None:
        columns = list(zip((self.tasks.encode(self._task_list(at)) for at in self._given), self.item_of, strict=True))
        # Systems with the same lists have the same arrays, so most often there is only one to work out.
        distinct = {(id(tasks), id(ids)): (tasks, ids) for tasks, ids in columns}
        keys = [tasks * self.n_items + ids for tasks, ids in distinct.values()]
        met, first, places = np.unique(np.concatenate(keys), return_index=True, return_inverse=True)
        order = first.argsort()
        codes = np.split(order.argsort()[places], np.cumsum([len(each) for each in keys])[:-1])
        numbered = dict(zip(distinct, codes, strict=True))
        self.item_of = [numbered[id(tasks), id(ids)] for tasks, ids in columns]
        self.task_of, self._id_of = np.divmod(met[order], self.n_items)
        self.n_items = len(met)

    def name_of(self, item: int) -> str:
        code = int(self._id_of[item])
        own = self._ids.id_of(code) if len(self._ids) else str(code)
        return own if self.task_of is None else f"{self.tasks.id_of(int(self.task_of[item]))}/{own}"

    def clusters(self) -> Clusters | None:
        """Clusters belong to the items, so one system's serve for all."""
        names, cluster_of = Vocabulary(), np.full(self.n_items, _NO_CLUSTER)
        for (pointer, scores), item_of in zip(self._given.items(), self.item_of, strict=True):
            if scores.clusters is None:
                continue
            codes, earlier = names.encode(scores.clusters), cluster_of[item_of]
            cluster_of[item_of] = codes
            for clash, code in (
                (cluster_of[item_of] != codes, "invalid_request"),
                ((earlier != _NO_CLUSTER) & (earlier != codes), "pairing_error"),
            ):
                if clash.any():
                    row = int(clash.argmax())
                    item = quoted(self.name_of(int(item_of[row])))
                    raise Refusal.at(f"{pointer}/clusters/{row}", f"Item {item} is in two clusters; give it one", code)
        alone = cluster_of == _NO_CLUSTER
        cluster_of[alone] = len(names) + np.arange(alone.sum())
        return Clusters(cluster_of) if len(names) else None
