from scipy import stats

from tests.helpers import close, read_runs, refusal

OPTIONS = {"direction": "lower_is_better", "baseline_name": "old"}
MLFLOW = """run_id,status,metrics.loss,params.variant,params.seed
r6,FINISHED,3.1,new,3.0
r5,FINISHED,3.25,new,2.0
r4,FINISHED,3.12,new,1.0
r3,FINISHED,3.3,old,1.0
r2,FINISHED,3.4,old,2.0
r1,FINISHED,3.35,old,3.0
"""


def test_an_mlflow_export_is_paired_by_seed(tmp_path):
    found = read_runs(tmp_path, {"runs.csv": MLFLOW}, **OPTIONS)
    assert (found.metric, found.verdict) == ("loss", "improved")
    assert found.p_value == close(stats.ttest_rel([3.12, 3.25, 3.1], [3.3, 3.4, 3.35]).pvalue)


def test_a_row_of_totals_is_no_system(tmp_path):
    found = read_runs(tmp_path, {"runs.csv": MLFLOW + ",,19.52,Total,12\n"}, **OPTIONS)
    assert (found.n, found.verdict, found.warnings[0].code) == (3, "improved", "summary_rows")


def test_a_status_is_good_however_it_was_typed(tmp_path):
    table = MLFLOW.replace("r5,FINISHED", "r5,Finished.").replace("r4,FINISHED", "r4,\uff4f\uff4b")
    assert read_runs(tmp_path, {"runs.csv": table}, **OPTIONS).verdict == "improved"


def test_a_failed_run_or_an_empty_metric_fails(tmp_path):
    for table in (MLFLOW.replace("r5,FINISHED", "r5,KILLED"), MLFLOW.replace("3.25", "")):
        assert read_runs(tmp_path, {"runs.csv": table}, **OPTIONS).reason == "candidate_failed"


def test_a_wandb_export_without_seeds_needs_unpaired(tmp_path):
    rows = [("new", 1.0), ("new", 1.2), ("old", 2.0), ("old", 2.1), ("old", 2.6)]
    files = {"w.csv": '"Name","State","arch","val/loss"\n' + "".join(f'"r","finished","{a}","{x}"\n' for a, x in rows)}
    options = OPTIONS | {"system_column": "arch"}
    assert refusal(read_runs, tmp_path, files, **options).code == "pairing_error"
    expected = stats.ttest_ind([1, 1.2], [2, 2.1, 2.6], equal_var=False).pvalue
    assert read_runs(tmp_path, files, paired=False, **options).p_value == close(expected)


def test_repeated_seeds_offer_the_tasks(tmp_path):
    rows = (
        f"{game},{system},{seed},{seed + 1}\n"
        for game in ("pong", "qbert")
        for system in ("old", "new")
        for seed in (0, 1)
    )
    files = {"runs.csv": "game,method,seed,score\n" + "".join(rows)}
    problem = refusal(read_runs, tmp_path, files, **OPTIONS)
    assert (problem.code, problem.choices) == ("ambiguous_file", ["game=pong", "game=qbert"])
    assert read_runs(tmp_path, files, where=["game=pong"], **OPTIONS).n == 2
