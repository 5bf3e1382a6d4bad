import argparse
import itertools
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from threadpoolctl import threadpool_limits

from calibration.page import write_page
from calibration.plots import write_plots
from calibration.study import Cell, Setting
from calibration.suite import SECTIONS, STUDIES


def measure(name: str, settings: list[Setting], share: float) -> list[Cell]:
    return [STUDIES[name].measure(setting, share) for setting in settings]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m calibration")
    parser.add_argument("--share", type=float, default=1.0, help="of the full number of trials")
    parser.add_argument("--output", type=Path, default=Path("docs"))
    options, start = parser.parse_args(), time.monotonic()
    with ProcessPoolExecutor(initializer=threadpool_limits, initargs=(1,)) as pool:
        sections = {title: [pool.submit(task, options.share) for task in tasks] for title, tasks in SECTIONS.items()}
        # Settings of one size go together, as they share the enumerated answers.
        studies = {
            name: [
                pool.submit(measure, name, list(settings), options.share)
                for _, settings in itertools.groupby(study.settings, lambda setting: next(iter(setting.values())))
            ]
            for name, study in STUDIES.items()
        }
        figures, cells = {}, {}
        for results, pending in ((figures, sections), (cells, studies)):
            for name, parts in pending.items():
                results[name] = [each for part in parts for each in part.result()]
                print(f"{time.monotonic() - start:4.0f} s  {name}", file=sys.stderr)
    options.output.mkdir(exist_ok=True)
    write_plots(options.output / "calibration.png", cells)
    write_page(options.output / "calibration.md", cells, figures, time.monotonic() - start)


if __name__ == "__main__":
    main()
