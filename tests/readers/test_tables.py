import io
import json

import polars as pl
import pytest

from evalverdict.contract.limits import Limits
from tests.helpers import codes, means, read_scores, refusal

ROWS = [
    ("old", "q1", 0.25),
    ("old", "q2", 0.5),
    ("old", "q3", 0.75),
    ("new", "q3", 1.0),
    ("new", "q1", 0.5),
    ("new", "q2", 0.9),
]
CLEAN = "system,item,score\n" + "".join(f"{system},{item},{score}\n" for system, item, score in ROWS)
RECORDS = [dict(zip(("system", "item", "score"), row, strict=True)) for row in ROWS]


def parquet(records):
    buffer = io.BytesIO()
    pl.DataFrame(records).write_parquet(buffer)
    return buffer.getvalue()


AS_SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "letter case": CLEAN.replace("system,item,score", "Model,Question ID,score"),
    "spaces": CLEAN.replace(",", " , "),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "title": "Results of 3 May,,\nSecond try\n\n" + CLEAN,
    "trailing delimiters": CLEAN.replace("\n", ",,\n"),
    "percent": "system,item,score\n" + "".join(f"{system},{item},{100 * score:g}%\n" for system, item, score in ROWS),
    "pandas' index": "".join(f"{index or ''},{line}\n" for index, line in enumerate(CLEAN.splitlines())),
    "joined files": CLEAN.replace("new,q3", "system,item,score\nnew,q3"),
    "markdown": "|system|item|score|\n|-|:-:|--:|\n" + "".join(f"|{row[0]}|{row[1]}|{row[2]}|\n" for row in ROWS),
    "rules": CLEAN.replace("score\n", "score\n------,----,-----\n") + "------,----,-----\n",
    "padded notes of two lines": CLEAN.replace("\n", ', "one,two,3,4\nfive,six,7,8\n" \n').replace(
        ', "one,two,3,4\nfive,six,7,8\n" ', ",note", 1
    ),
    "json lines": "\n".join(map(json.dumps, RECORDS)),
    "json list": json.dumps(RECORDS, indent=2),
    "parquet": parquet(RECORDS),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, form):
    found = read_scores(tmp_path, {"results": AS_SAVED[form]})
    assert means(found) == {"old": 0.5, "new": 0.8}
    assert found == read_scores(tmp_path, {"results.csv": CLEAN})


def test_a_wide_table_of_booleans(tmp_path):
    table = "id,a,b,c\nq1,TRUE,FALSE,true\nq2,TRUE,TRUE,false\n"
    found = read_scores(tmp_path, {"wide.csv": table})
    assert (means(found), found.leaderboard.n_pairs) == ({"a": 1, "b": 0.5, "c": 0.5}, 3)
    assert "assumed_wide" in codes(found)
    assert "assumed_wide" not in codes(read_scores(tmp_path, {"wide.csv": table}, layout="wide"))


@pytest.mark.parametrize("delimiter", [",", ";"])
@pytest.mark.parametrize(("yes", "no"), [("true", "false"), ("True", "false"), ("pass", "FAIL")])
def test_an_empty_cell_among_booleans_is_missing_not_false(tmp_path, delimiter, yes, no):
    table = f"id,score\n1,{yes}\n2,\n3,{no}\n4,{yes}\n".replace(",", delimiter)
    assert means(read_scores(tmp_path, {"a.csv": table}, missing="drop")) == {"a": 2 / 3}


def test_files_without_a_system_column_are_named_after_themselves(tmp_path):
    found = read_scores(tmp_path, {"a.csv": "id,acc\n1,1\n2,0\n", "b.csv": "id,acc\n2,1\n1,1\n"})
    assert (means(found), found.comparison.counts.candidate_only) == ({"a": 0.5, "b": 1}, 1)


def test_a_total_row_is_left_out_with_a_warning(tmp_path):
    found = read_scores(tmp_path, {"t.csv": "item,score\nq1,1\nq2,0\nTotal,1\n"})
    assert (means(found), codes(found)) == ({"t": 0.5}, {"summary_rows", "near_boundary"})


def test_where_and_names_pick_rows_and_sides(tmp_path):
    table = "task,model,id,score\n" + "".join(
        f"{t},{m},1,{s}\n" for t in "xy" for m, s in zip("abc", (1, 0, t == "x"), strict=True)
    )
    found = read_scores(tmp_path, {"t.csv": table}, where=["task=y"], baseline_name="c", candidate_name="a")
    assert (found.comparison.baseline.name, found.comparison.difference, found.comparison.n) == ("c", 1, 1)


@pytest.mark.parametrize(
    ("table", "option", "choices"),
    [
        ("system,item,acc,f1\na,1,1,0.5\nb,1,0,0.2\n", "metric", ["acc", "f1"]),
        ("system;item;ms\na;1;1.234\nb;1;2.500\n", "decimal", ["point", "comma"]),
        ("model,prompt,item,score\na,x,1,1\na,y,1,0\nb,x,1,1\nb,y,1,1\n", "system_column", ["model", "prompt"]),
    ],
)
def test_several_readings_are_never_guessed_between(tmp_path, table, option, choices):
    problem = refusal(read_scores, tmp_path, {"t.csv": table})
    assert (problem.code, problem.option, problem.choices) == ("ambiguous_file", option, choices)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("system,item,score\n", "no rows"),
        (CLEAN.replace("0.9", "0.9x"), "Line 7 has '0.9x'"),
        (CLEAN.replace("0.9", "inf"), "infinite"),
        (CLEAN.replace("0.9", "0,9"), "Line 7 has a cell under no header"),
        (CLEAN.replace("new,q2", ",q2"), "Line 7 has nothing in column 'system'"),
        (CLEAN.replace("new,q2", "New,q2"), "Spell one system one way"),
        (CLEAN.replace("new,q2", "\uff4eew,q2"), "Spell one system one way"),
        (CLEAN.replace("old,q2", 'old,"q2'), "quote"),
        (CLEAN.replace("old,q2", 'old,"q2').replace("new,q1", 'new,"q1"'), "quote"),
        ("{}\n{}\n", "no fields"),
        ("{}", "no fields"),
        ("[{}, {}]", "no fields"),
        ('{"a": {}}\n{"a": {}}', "no fields"),
        (parquet({"score": [1], " score": [0]}), "Two columns"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (AS_SAVED["json lines"][:-5], "Line 6 is not valid JSON"),
        ("# results\n" + AS_SAVED["json lines"], "JSON with other text above it"),
        (f"```json\n{AS_SAVED['json list']}\n```", "JSON with other text above it"),
        (CLEAN.replace("old,", ",").replace("new,", ","), "Line 2 has nothing in column 'system'"),
        (AS_SAVED["json list"][:-5], "not valid JSON"),
        (AS_SAVED["parquet"][:-20], "not a whole Parquet file"),
        ("[" * 5000, "nests too deep"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    problem = refusal(read_scores, tmp_path, {"broken": content})
    assert problem.code == "unreadable_file"
    assert problem.detail.startswith("broken: ")
    assert cause in problem.detail


def test_an_empty_cell_is_a_missing_score(tmp_path):
    files = {"t.csv": CLEAN.replace("0.9", "")}
    assert refusal(read_scores, tmp_path, files).code == "pairing_error"
    assert means(read_scores(tmp_path, files, missing="drop")) == {"old": 0.5, "new": 0.75}


def test_parquet_is_read_whole_across_batches_and_within_limits(tmp_path):
    files = {"t.parquet": parquet({"item": range(9000), "note": "text", "score": [n % 3 == 0 for n in range(9000)]})}
    (system,) = read_scores(tmp_path, files).systems
    assert (system.n_items, system.estimate) == (9000, pytest.approx(1 / 3))
    assert refusal(read_scores, tmp_path, files, Limits(max_file_cells=5000)).code == "too_large"


@pytest.mark.parametrize("name", ["^s$", "*", "^.*$", "^[$"])
@pytest.mark.parametrize("save", [lambda frame: frame.write_csv(), lambda frame: frame.write_ndjson(), parquet])
def test_a_columns_name_is_never_a_pattern(tmp_path, name, save):
    wide = {"t": save(pl.DataFrame({"item": ["a", "b"], "s": [1, 1], name: [0, 1]}))}
    assert means(read_scores(tmp_path, wide)) == {"s": 1, name: 0.5}
    assert means(read_scores(tmp_path, wide, metric=name)) == {"t": 0.5}
    long = {"t": save(pl.DataFrame({name: ["old", "old", "new", "new"], "item": [1, 2, 1, 2], "s": [0, 1, 1, 1]}))}
    assert means(read_scores(tmp_path, long, system_column=name)) == {"old": 0.5, "new": 1}
    assert means(read_scores(tmp_path, long, where=[f"{name}=old"])) == {"t": 0.5}


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical])
def test_long_cells_that_parquet_stores_once_count_for_every_row(tmp_path, kind):
    text = pl.Series(["x" * 100_000], dtype=kind).gather([0] * 3000)
    files = {"t.parquet": parquet({"item": range(3000), "score": [0, 1, 1] * 1000, "text": text})}
    assert refusal(read_scores, tmp_path, files, Limits(max_file_bytes=50_000_000)).code == "too_large"
    # Only the first thousand rows of a column of text are unpacked.
    assert means(read_scores(tmp_path, files, Limits(max_file_bytes=150_000_000))) == {"t": 2 / 3}


@pytest.mark.parametrize(("count", "compared"), [(40, 40), (100, 100), (103, 100)])
def test_further_columns_are_compared_or_named_as_left_out(tmp_path, count, compared):
    frame = pl.DataFrame(RECORDS).with_columns(**{f"c{index}": pl.col("score") + index for index in range(count)})
    found = read_scores(tmp_path, {"t.csv": frame.write_csv()}, metric="score")
    assert list(found.comparison.metrics) == [f"c{index}" for index in range(compared)]
    left_out = [warning.message for warning in found.warnings if warning.code == "ignored_columns"]
    assert ["'c100', 'c101', 'c102'" in message for message in left_out] == [True] * (count > compared)


def test_half_of_a_surrogate_pair_in_an_answer_does_no_harm(tmp_path):
    lines = "\n\n".join(json.dumps(record | {"answer": "cut \ud83d"}) for record in RECORDS)
    assert means(read_scores(tmp_path, {"t.jsonl": lines})) == {"old": 0.5, "new": 0.8}
