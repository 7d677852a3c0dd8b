"""What the benchmarks share."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("SPOOFMAP_SHARED", ROOT.parent / "shared"))
SPOOFMAP = str(Path(sys.executable).with_name("spoofmap"))


def seconds(work, repeats=1):
    """The shortest of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run(*arguments, cache, **more):
    """The command's wall time, the peak memory in MB of it and its children together, and its output."""
    start, peak = time.perf_counter(), 0
    environment = os.environ | more | {"SPOOFMAP_CACHE": str(cache)}
    with tempfile.TemporaryFile("w+") as output:
        command = psutil.Popen(
            [SPOOFMAP, *map(str, arguments)], env=environment, stdout=output, stderr=subprocess.DEVNULL
        )
        while command.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [command, *command.children(recursive=True)]))
            time.sleep(0.01 if time.perf_counter() - start < 3 else 0.2)
        if command.returncode:
            sys.exit(f"spoofmap {' '.join(map(str, arguments))} failed")
        output.seek(0)
        return time.perf_counter() - start, peak / 1e6, output.read()
