"""Verdicts as a table, and spans as RTTM."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

import pandas as pd

from spoofmap.core.detection.judgement import Judgement
from spoofmap.core.errors import AudioError

_COLUMNS = [
    "path",
    "verdict",
    "score",
    "threshold",
    "seconds",
    "spoofed_seconds",
    "spans",
    "resembles",
    "reason",
    "error",
]
type Judged = tuple[Path | str, Judgement | AudioError]


def verdict_table(outcomes: Iterable[Judged]) -> pd.DataFrame:
    """A row for each recording. `spans` reads `ch1 12.0-17.5; ch2 30.0-33.0`, in seconds."""
    return pd.DataFrame([{"path": str(path), **_row(outcome)} for path, outcome in outcomes], columns=_COLUMNS)


def to_rttm(outcomes: Sequence[Judged]) -> str:
    """A line for each span, with `spoof` as its speaker. A file goes by its stem, or by its path if that is shared."""
    stems = Counter(_field(PurePath(path).stem) for path, _ in outcomes)
    lines = []
    for path, outcome in outcomes:
        stem = _field(PurePath(path).stem)
        name = stem if stems[stem] == 1 else _field(str(path))
        for channel, start, end, _ in outcome.spans if isinstance(outcome, Judgement) else ():
            lines.append(f"SPEAKER {name} {channel} {start:.3f} {end - start:.3f} <NA> <NA> spoof <NA> <NA>\n")
    return "".join(lines)


def _row(outcome: Judgement | AudioError) -> dict[str, object]:
    if isinstance(outcome, AudioError):
        return {"error": outcome.cause}
    return {name: getattr(outcome, name) for name in ("verdict", "score", "threshold", "resembles", "reason")} | {
        "seconds": round(outcome.timeline.seconds, 2),
        "spoofed_seconds": round(sum(span.end - span.start for span in outcome.spans), 2),
        "spans": "; ".join(f"ch{span.channel} {span.start:.1f}-{span.end:.1f}" for span in outcome.spans),
    }


def _field(name: str) -> str:
    return re.sub(r"\s", "_", name)
