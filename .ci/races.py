"""Checks, with fewer trials than `make calibrate`, what races promise on the real tables in the folder TABLES."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from calibration import races
from calibration.markup import section

missed = False
for title in races.NEED_TABLES:
    figures = [figure for task in races.SECTIONS[title] for figure in task(0.2)]
    print(section(title, "", figures))
    missed |= not all(figure.holds(errors=2.5) for figure in figures)
sys.exit(missed)
