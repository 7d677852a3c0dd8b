"""What a detector says of a recording."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from spoofmap.core.corpus import BONAFIDE, SPOOF
from spoofmap.core.support import Floats

UNFAMILIAR = "unfamiliar"
VERDICTS = (BONAFIDE, SPOOF, UNFAMILIAR)


class Verdict(NamedTuple):
    verdict: str
    reason: str = ""
    resembles: str | None = None
    surprise: float = 0.0


class Span(NamedTuple):
    """A stretch of one channel. Channels count from 1, and times are seconds."""

    channel: int
    start: float
    end: float
    score: float


@dataclass(frozen=True, eq=False)
class Timeline:
    seconds: float = 0.0
    channels: tuple[int, ...] = ()
    """Those that carry speech of their own."""
    windows: tuple[Judgement, ...] = ()
    """Each stretch that was judged by itself, by channel and time. Pauses have none."""
    peaks: Floats = field(default_factory=lambda: np.zeros((0, 1)))
    """(steps, channels): the waveform's outline, evenly over the whole recording."""


@dataclass(frozen=True, eq=False)
class Judgement:
    score: float
    """Higher means bona fide."""
    threshold: float
    verdict: str
    """`bonafide`, `spoof` or `unfamiliar`."""
    reason: str
    """Why the recording is unfamiliar; otherwise empty."""
    resembles: str | None
    """For a spoof, the kind of attack that the evidence points to, if it fits one."""
    surprise: float
    """For a spoof, how rarely real speech scores as low: about once in e to this power."""
    coordinates: Floats
    distance: float
    """To the nearest clip of the map, as a multiple of the farthest that the corpus's own clips lie."""
    features: Floats
    """Scaled, as the map and the classifier see them."""
    measured: Floats
    """The same features, unscaled."""
    stretch: Span
    """The part of the recording that all of the above describes: the whole of a short one, or the part that decided."""
    margin: float
    """How far the score lies above the threshold, in log odds."""
    narrow: bool = False
    """Whether that is telephone speech."""
    spans: tuple[Span, ...] = ()
    """The stretches that were judged spoof, in order of time."""
    timeline: Timeline = field(default_factory=Timeline)

    @property
    def finding(self) -> str:
        """The verdict in words that claim no more than is known."""
        if self.verdict == SPOOF:
            what = f"It resembles {self.resembles}." if self.resembles else "It shows signs of spoofing."
            return f"{what} {self._where}".strip()
        if self.verdict == BONAFIDE and self.narrow:
            return "No sign of spoofing was found, but a telephone line hides most neural speech."
        return self.reason or "No sign of spoofing was found."

    @property
    def _where(self) -> str:
        apart = len(self.timeline.channels) > 1
        if not apart and sum(span.end - span.start for span in self.spans) >= 0.9 * self.timeline.seconds:
            return ""
        places = [f"{clock_time(span.start)}-{clock_time(span.end)}" for span in self.spans]
        if apart:
            places = [f"channel {span.channel} at {place}" for span, place in zip(self.spans, places, strict=True)]
        more = f" and {len(places) - 3} more" if len(places) > 3 else ""
        return f"Where: {', '.join(places[:3])}{more}."


def clock_time(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
