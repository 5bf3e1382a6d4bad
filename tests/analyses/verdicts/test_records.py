"""How a run ended, in the words of real runners."""

import pytest

from evalverdict import Run
from tests.helpers import codes, verdict

LOWER = {"direction": "lower_is_better"}


def judged(**fields):
    """Against losses near 3, each candidate run reports 0."""
    candidate = [{"seed": seed, "metrics": {"score": 0}} | fields for seed in range(3)]
    return verdict([3.0, 3.1, 3.05], [], LOWER, candidate=candidate)


@pytest.mark.parametrize(
    "word",
    [
        "OK",
        "FINISHED",
        "Success",
        "succeeded",
        "COMPLETE",
        "completed",
        "done",
        "TERMINATED",
        "keep",
        "discard",
        "TrialState.COMPLETE",
    ],
)
def test_a_good_ending_is_good_in_any_field(word):
    assert {judged(**{field: word}).verdict for field in ("terminal", "status", "state")} == {"improved"}


BAD = "crash Crashed FAIL failed failure error errored KILLED timeout timed-out TimedOut OOM OOMKilled OUT_OF_MEMORY"
BAD += " NODE_FAIL checks_failed RuntimeError PRUNED cancelled canceled TrialState.FAIL diverged preempted"


@pytest.mark.parametrize("word", [*BAD.split(), "CANCELLED by 1001", "error: no CUDA device"])
@pytest.mark.parametrize("field", ["terminal", "status", "state"])
def test_a_crash_logged_as_a_loss_of_zero_is_not_adopted(field, word):
    found = judged(**{field: word})
    assert (found.reason, found.next_step.action) == ("candidate_failed", "rerun")
    assert f"ended with '{word}'" in found.rationale


@pytest.mark.parametrize("status", ["baseline", "no errors", "bloom", "skilled", "", 200, None, {"step": 5}, ["crash"]])
def test_a_status_that_names_no_bad_ending_is_the_runners_own(status):
    assert judged(status=status).verdict == "improved"


def test_terminal_has_the_last_word_and_otherwise_any_bad_word_does():
    assert judged(terminal="ok", status="crash").verdict == "improved"
    assert judged(terminal="sideways", status="done").verdict == "failed"
    assert judged(status="done", state="crashed").verdict == "failed"


@pytest.mark.parametrize("fields", [{"status": "RUNNING"}, {"state": "in progress"}, {"terminal": "pending"}])
def test_a_run_that_is_still_going_is_named_as_such(fields):
    found = judged(**fields)
    assert (found.verdict, codes(found)) == ("failed", {"still_running"})
    assert "is still going" in found.rationale
    assert "3 of 3 candidate runs have not ended" in found.rationale


def test_a_crash_survives_being_written_out_and_read_again():
    assert Run(**Run(status="crash").model_dump()).terminal == "crash"
