"""What the header of an Inspect log says: its run, its reducer and its own figures."""

import re
from collections.abc import Iterator
from typing import Any

from evalverdict.contract.results import Caveat, caveat
from evalverdict.contract.text import quoted, short
from evalverdict.readers.formats.records import Record, as_text, mapping, number_in, sequence
from evalverdict.readers.tables.meaning import Attempt, Headline

_SETUP = ("model", "task", "task_args", "solver", "solver_args", "model_args", "model_generate_config", "model_roles")
_MEANS = ("accuracy", "mean", "all")
_PERPLEXITIES = ("perplexity_per_token", "perplexity_per_seq")
_SPREAD = re.compile(r"(^|_)(stderr|std|var|variance|ci|bootstrap)\d*(_|$)")


def own_reducer(header: Record) -> str:
    """The reducer of the log's headline, which is the first unless the task names another."""
    results, config = mapping(header.get("results")), mapping(mapping(header.get("eval")).get("config"))
    named = (
        mapping(results.get("headline")).get("reducer"),
        *sequence(config.get("epochs_reducer")),
        *(mapping(score).get("reducer") for score in sequence(results.get("scores"))),
    )
    return next((as_text(name) or "" for name in named if name), "mean")


def headlines(header: Record, reducer: str) -> Iterator[tuple[str, Headline]]:
    """Each with its column. Where a column has several, the best comes last."""
    results, declared = mapping(header.get("results")), mapping(mapping(header.get("eval")).get("headline_metric"))
    # The oldest logs have one scorer, which their samples do not name.
    scores = [*map(mapping, sequence(results.get("scores"))), {"name": "score", "metrics": results.get("metrics")}]
    wanted = (None, reducer) if reducer == own_reducer(header) else (reducer,)
    for score in (score for each in wanted for score in scores if score.get("reducer") == each):
        name, scorer = score.get("name"), score.get("scorer") or score.get("name")
        values = {key: number_in(mapping(each).get("value")) for key, each in mapping(score.get("metrics")).items()}
        for key in (str(declared.get("metric")), *_MEANS, *values):
            if (value := values.get(key)) is not None and not _SPREAD.search(key):
                yield f"metrics.{scorer}.{name}", Headline(value, key)
                if name == scorer:
                    yield f"metrics.{name}", Headline(value, key)
                break


def declared_clusters(header: Record) -> list[str]:
    """The columns by which the task's own metrics group its samples, as in stderr(cluster="passage")."""
    spec = mapping(header.get("eval"))
    keys = (
        mapping(metric.get("options")).get("cluster") for metric in _metrics([spec.get("metrics"), spec.get("scorers")])
    )
    return [f"metadata.{key}" for key in dict.fromkeys(key for key in keys if isinstance(key, str))]


def perplexities(header: Record) -> Iterator[tuple[str, bool]]:
    """The columns that hold a loss per token, each with whether its headline weighs a sample by its tokens."""
    spec, results = mapping(header.get("eval")), mapping(header.get("results"))
    own = {
        each.get("name"): each.get("metrics")
        for each in map(mapping, sequence(spec.get("scorers")))
        if isinstance(each.get("name"), str)
    }
    listed = {
        name: [str(metric["name"]).rpartition("/")[2] for metric in _metrics(metrics)] for name, metrics in own.items()
    }
    listed |= {
        str(each.get("name")): list(mapping(each.get("metrics")))
        for each in map(mapping, sequence(results.get("scores")))
    }
    chosen = mapping(spec.get("headline_metric")).get("metric")
    for name, metrics in listed.items():
        if found := [metric for metric in (chosen, *metrics) if metric in metrics and metric in _PERPLEXITIES]:
            yield f"metrics.{name}", found[0] == _PERPLEXITIES[0]


def _metrics(node: Any, depth: int = 6) -> Iterator[Record]:
    """A task's metrics stand in lists, in maps from a score's keys, and under its scorers."""
    if isinstance(node, dict) and isinstance(node.get("name"), str) and "metrics" not in node:
        yield node
    elif depth and isinstance(node, dict | list):
        inner = node if isinstance(node, list) else [node["metrics"]] if "metrics" in node else node.values()
        for each in inner:
            yield from _metrics(each, depth - 1)


def attempt(header: Record, first_start: str | None) -> Attempt:
    spec = mapping(header.get("eval"))
    config, ledger = mapping(spec.get("config")), sequence(mapping(spec.get("shards")).get("ledger"))
    return Attempt(
        task_id=as_text(spec.get("task_id")),
        setup=as_text([*(spec.get(key) or None for key in _SETUP), config.get("sample_id"), config.get("limit")]) or "",
        finished=header.get("status") == "success" and not header.get("invalidated"),
        # `created` has whole seconds only.
        started=f"{spec.get('created')} {first_start}",
        shards=frozenset(str(mapping(each).get("log")) for each in ledger),
        partial=bool(config.get("sample_id")) or isinstance(config.get("limit"), list),
    )


def completeness(file: str, header: Record, found: int, *, doubt: bool) -> list[Caveat]:
    spec, status = mapping(header.get("eval")), header.get("status", "started")
    ids, epochs = mapping(spec.get("dataset")).get("sample_ids"), mapping(spec.get("config")).get("epochs")
    planned = len(ids) * (epochs if isinstance(epochs, int) else 1) if isinstance(ids, list) else 0
    if status == "success" and found >= planned:
        return []
    held = f"{found:,} of {planned:,} samples" if found < planned else f"{found:,} samples"
    message = f"{short(file)} has the status {quoted(status)} and holds {held}."
    fix = "Finish the run, as the samples that end first are rarely typical, or set `missing` to go by these."
    return [caveat("incomplete_log", f"{message} {fix}", doubt=doubt)]
