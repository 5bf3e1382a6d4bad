"""Runs a folder's reference cases against the service as `make serve` starts it."""

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from benchmarks.service import free_port, running

folder, port = Path(sys.argv[1]), free_port()
with running(["make", "serve", f"PORT={port}"], port=port) as service:
    cases = [
        *sorted(folder.glob("cases/part*.jsonl")),
        *(
            folder / "cases" / f"{name}.jsonl"
            for name in (
                "loops",
                "files",
                "suites",
                "judges",
                "safe",
                "queues",
                "statistics",
                "series",
                "kinds",
                "races",
            )
        ),
    ]
    subprocess.run([sys.executable, folder / "check.py", service.url, *cases], check=True)
