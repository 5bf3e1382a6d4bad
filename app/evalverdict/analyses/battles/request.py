"""Battles as a caller sends them."""

from typing import Annotated

import numpy as np
from pydantic import Field

from evalverdict.analyses.corrections import Correction
from evalverdict.analyses.rankings import pair_bytes, pair_count
from evalverdict.contract.checks import same_length
from evalverdict.contract.fields import Flag, Ids, Level, Name, NullableScoreList, ScoreList, Size
from evalverdict.contract.limits import Workload
from evalverdict.contract.refusal import Refusal, pointer_to
from evalverdict.contract.requests import across_fields
from evalverdict.decision.criteria import LoopRules
from evalverdict.designs.scores import Missing

POSITION, MOST_COVARIATES = "position", 20


class BattleRules(LoopRules):
    alpha: Level = 0.05
    correction: Correction = Correction.HOLM
    """The correction for testing many pairs."""
    baseline_name: Name | None = None
    """The system to beat. Alone, among more than two systems, it has each tested against it only."""
    candidate_name: Name | None = None
    """The changed system. With `baseline_name` it picks the pair that gets a win rate and a verdict."""
    adjust_position: Flag = False
    """Whether the ratings allow for an advantage of the first place. It is then the covariate `position`."""
    missing: Missing = Missing.ERROR
    """What becomes of a battle with a null outcome: `error`, or `drop`."""
    include_pairs: Flag = True
    """Whether to return every pair's test."""
    improvement_threshold: Size = 0.0
    """The smallest lead that matters to the verdict, in wins minus losses a battle. A win rate of 55% is 0.1."""

    @across_fields
    def _check_missing(self) -> None:
        if self.missing is Missing.ZERO:
            raise Refusal.at("/missing", "0 would be a win for whichever system came second; use `drop`")


class BattlesRequest(BattleRules):
    """Votes on pairs of answers, as lists of one length."""

    first: Ids
    """The name of the system whose answer was shown first."""
    second: Ids
    """The name of the other."""
    outcomes: NullableScoreList
    """The first system's share: 1 for a win, 0.5 for a tie, 0 for a loss, or between. Null if there was no vote."""
    clusters: Ids | None = None
    """Each battle's prompt. Without it, every battle is taken to have its own."""
    covariates: Annotated[dict[Name, ScoreList], Field(max_length=MOST_COVARIATES)] | None = None
    """What else may sway a vote, by name, as first minus second: the answers' lengths, say."""

    @classmethod
    def parsing_workload(cls, data: object) -> Workload:
        outcomes = data.get("outcomes") if isinstance(data, dict) else None
        count = len(outcomes) if isinstance(outcomes, list) else 0
        return Workload(3e-7 * count, battles=count)

    @across_fields
    def _check_columns(self) -> None:
        for name in ("second", "outcomes", "clusters"):
            if (column := getattr(self, name)) is not None:
                same_length(f"/{name}", column, "first", self.first)
        for name, values in (self.covariates or {}).items():
            same_length(pointer_to("covariates", name), values, "first", self.first)
        if self.adjust_position and POSITION in (self.covariates or {}):
            raise Refusal.at(f"/covariates/{POSITION}", "`adjust_position` takes this name; use another")
        if (outside := np.abs(self.outcomes - 0.5) > 0.5).any():
            message = "Should be the first system's share, from 0 to 1; for a preference from 1 to 2, send 2 minus it"
            raise Refusal.at(f"/outcomes/{outside.argmax()}", message)

    def workload(self) -> Workload:
        names, n = set(map(str, {*self.first, *self.second})), len(self.first)
        count, covariates = len(names), len(self.covariates or ()) + self.adjust_position
        pairs = pair_count(count, against_one=self.baseline_name is not None and self.candidate_name is None)
        longest = max(len(name.encode(errors="replace")) for name in names)
        by_battle = 4e-6 + covariates * (5e-7 + 2e-8 * covariates) + 6e-9 * count * (self.clusters is not None)
        return Workload(
            0.004 + n * (by_battle + 3e-6 * self.wants_sequential) + 5e-6 * pairs + 2e-9 * count**3,
            "set `include_pairs: false`, or send fewer battles, systems or covariates",
            memory=pairs * self.include_pairs * pair_bytes(longest) + n * (150 + 16 * covariates) + 80 * count**2,
            systems=count,
            battles=n,
        )
