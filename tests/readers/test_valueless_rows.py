"""Rows without a value must not shift the rows below them."""

import pytest

from tests.helpers import codes, means, read_runs, read_scores, refusal

OLD, NEW = ["0.1", None, "0.3", "0.4", "0.5"], ["0.2", "0.3", "0.5", None, "0.9"]


def column(values, gap, header="score"):
    return "\n".join([header, *(value or gap for value in values)]) + "\n"


@pytest.mark.parametrize("gap", ['""', "-", "--", "---", '"-"', " - "])
def test_a_gap_in_a_single_column_is_a_missing_score(tmp_path, gap):
    files = {"old.csv": column(OLD, gap), "new.csv": column(NEW, gap)}
    assert refusal(read_scores, tmp_path, files).code == "pairing_error"
    found = read_scores(tmp_path, files, missing="drop")
    assert (found.comparison.n, means(found)) == (3, {"old": 0.9 / 3, "new": 1.6 / 3})


@pytest.mark.parametrize("values", [[None, "1", "1", "1"], ["1", "1", "1", None]])
@pytest.mark.parametrize("gap", ['""', "-"])
def test_the_first_and_last_rows_count_too(tmp_path, values, gap):
    assert means(read_scores(tmp_path, {"t.csv": column(values, gap)}, missing="zero")) == {"t": 0.75}


@pytest.mark.parametrize("gap", [",", "-,-", "---,---", "-,"])
def test_a_gap_in_a_table_without_labels_is_a_missing_score(tmp_path, gap):
    files = {"t.csv": column(["1,1", None, "0,1", "1,1"], gap, "old,new")}
    assert means(read_scores(tmp_path, files, missing="zero")) == {"old": 0.5, "new": 0.75}


def test_dashes_among_labelled_rows_are_left_out_with_a_warning(tmp_path):
    found = read_scores(tmp_path, {"t.csv": column(["a,1", None, "b,0"], "-,-", "item,score")})
    assert means(found) == {"t": 0.5}
    assert "line '3'" in next(warning.message for warning in found.warnings if warning.code == "blank_rows")


def test_blank_lines_in_a_single_column_are_warned_of_unless_they_are_spacing(tmp_path):
    assert "blank_rows" in codes(read_scores(tmp_path, {"t.csv": column(OLD, "")}))
    for layout in ("score\n1\n0\n1\n\n\n", "score\r\r\n1\r\r\n0\r\r\n1\r\r\n", "score\n=====\n1\n0\n1\n"):
        assert "blank_rows" not in codes(read_scores(tmp_path, {"t.csv": layout}))


def test_a_gap_among_unlabelled_runs_is_a_failed_run(tmp_path):
    files = {"old.csv": column(["1", "2", "3"], "", "loss"), "new.csv": column(NEW, '""', "loss")}
    found = read_runs(tmp_path, files, baseline_name="old", direction="lower_is_better", paired=False)
    assert found.reason == "candidate_failed"
