"""Results go to stdout; progress and warnings go to stderr."""

import json
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from spoofmap.core.work import Progress


def print_json(document: object) -> None:
    print(json.dumps(_plain(document), indent=2, allow_nan=False))


def _plain(value: Any) -> Any:
    """Arrays become lists, and figures that are undefined become null."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(title: str, table: pd.DataFrame, *, digits: int = 2) -> None:
    print(title, table.to_string(index=False, na_rep="-", float_format=lambda x: f"{x:.{digits}f}"), "", sep="\n")


def warn(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar with the time left for each stage; in a log, a line for each tenth of it."""
    if not sys.stderr.isatty():
        tenths: dict[str, int] = {}

        def log(stage: str, done: int, total: int) -> None:
            tenth = 10 * done // max(total, 1)
            if tenths.get(stage) != tenth:
                tenths[stage] = tenth
                warn(f"{stage}: {done:,} of {total:,}")

        yield log
        return

    from rich import console, markup, progress

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def draw(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(markup.escape(stage))
            bars.update(tasks[stage], completed=done, total=total)

        yield draw
