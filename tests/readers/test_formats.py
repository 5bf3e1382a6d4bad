import json
import sys

from evalverdict.readers.formats import NOT_RESULTS, SUFFIXES
from tests.helpers import output_of


def test_the_list_loads_no_reader():
    program = "import sys, evalverdict.api.app, evalverdict.readers.formats; print('polars' in sys.modules)"
    assert output_of(sys.executable, "-c", program) == "False\n"


def test_a_folder_gives_the_files_of_every_format(tmp_path):
    for place, suffix in enumerate(SUFFIXES):
        (tmp_path / f"{place}{suffix.upper()}").write_text(f"system,item,score\ns{place},1,1\n")
    for name in (*NOT_RESULTS, "notes.txt", ".hidden.csv"):
        (tmp_path / name).write_text("not a result")
    printed = output_of(sys.executable, "-m", "evalverdict", "compare", tmp_path, "--json")
    assert len(json.loads(printed)["systems"]) == len(SUFFIXES) >= 7
