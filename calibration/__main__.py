import argparse
import itertools
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from calibration.page import page_text
from calibration.plots import write_plots
from calibration.saved import TITLES, Measured, load, path_of, save, short_name
from calibration.study import Cell, Setting
from calibration.suite import SECTIONS, STUDIES, lacking
from calibration.tables import tables_text


def cells(title: str, settings: list[Setting], share: float) -> list[Cell]:
    return [STUDIES[title].measure(setting, share) for setting in settings]


def tasks(title: str) -> list[Callable[[float], list]]:
    if title in SECTIONS:
        return SECTIONS[title]
    # Settings of one size go together, as they share the enumerated answers.
    by_size = itertools.groupby(STUDIES[title].settings, lambda setting: next(iter(setting.values())))
    return [partial(cells, title, list(settings)) for _, settings in by_size]


def timed(task: Callable[[float], list], share: float) -> Measured:
    start = time.process_time()
    return Measured(task(share), time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m calibration", epilog=f"Studies: {' '.join(TITLES)}")
    parser.add_argument("studies", nargs="*", help="run only these, and keep the saved results of the others")
    parser.add_argument("--share", type=float, default=1.0, help="of the full number of trials")
    parser.add_argument("--output", type=Path, default=Path("docs"))
    options = parser.parse_args()
    named, folder = {short_name(name) for name in options.studies} or set(TITLES), options.output
    if unknown := named - TITLES.keys():
        parser.error(f"no study is named {', '.join(sorted(unknown))}; choose from {' '.join(TITLES)}")
    titles = [title for name, title in TITLES.items() if name in named or not path_of(folder, title).exists()]
    for title, need in lacking().items():
        if options.studies and short_name(title) in named:
            parser.error(need)
        titles = [each for each in titles if each != title]
    with ProcessPoolExecutor(initializer=threadpool_limits, initargs=(1,)) as pool:
        pending = {title: [pool.submit(timed, task, options.share) for task in tasks(title)] for title in titles}
        for title, futures in pending.items():
            parts = [future.result() for future in futures]
            measured = Measured([row for part in parts for row in part.rows], sum(part.seconds for part in parts))
            save(folder, title, measured)
            print(f"{measured.seconds:4.0f} s  {short_name(title)}", file=sys.stderr)
    write_plots(folder / "calibration.png", {title: load(folder, title).rows for title in STUDIES})
    (folder / "calibration.md").write_text(page_text(folder), encoding="utf-8")
    (folder / "calibration-tables.md").write_text(tables_text(folder), encoding="utf-8")


if __name__ == "__main__":
    main()
