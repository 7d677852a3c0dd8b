"""How well a recording can be heard: whether it is speech, its bandwidth, and its clipping, noise and echo."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spoofmap.core.audio import RATE
from spoofmap.core.dsp.filtering import shape
from spoofmap.core.dsp.frames import stft, trim_zeros
from spoofmap.core.dsp.pitch import VOICED
from spoofmap.core.features.bank import ClipReader, Shape
from spoofmap.core.features.clip import Clip
from spoofmap.core.features.cues import outline
from spoofmap.core.features.excitation import HERTZ, Excitation, energy, excitation_of
from spoofmap.core.support import Floats, Samples, saved

NARROW_DB = -30.0
"""The treble below which a recording counts as telephone speech."""

_TREBLE, _MIDDLE = (HERTZ > 4500) & (HERTZ < 6500), (HERTZ > 1500) & (HERTZ < 3300)
_FRAME, _HOP = 256, 128
_BAND_EDGES = np.rint(np.array([100, 400, 800, 1300, 1900, 2600, 3400, 4500, 5700, 7000]) * _FRAME / RATE).astype(int)
_IN_BAND = np.diff(np.arange(_FRAME // 2 + 1)[:, None] < _BAND_EDGES).astype(np.float32)
_TELEPHONE_BANDS = 6
_END_FRAMES = 3
_LOW_LAG, _HIGH_LAG = 12, 8  # Frames. Rooms swallow high frequencies sooner.

# Set between the demo's train and dev speech on one side, and music and noise on the other.
_LEAST_RHYTHM_DB = 2.8
_LEAST_GLIDING_SHARE = 0.25
_LEAST_LIVELINESS = 8


class Quality(NamedTuple):
    speech: float
    """1 if it sounds like speech, else 0."""
    treble: float
    """How far the top of the spectrum lies above its middle, in dB."""
    presence: float
    """The same for the top of the telephone band."""
    clipped: float
    """The share of samples that lie near the highest level."""
    clarity: float
    """How far it stands above its noise floor, in dB."""
    dryness: float
    """How far its level can fall within a tenth of a second, in dB. Echoes fill every gap."""

    @property
    def narrow(self) -> bool:
        return self.treble < NARROW_DB


@saved("QualityMeter")
@dataclass(frozen=True)
class QualityMeter(ClipReader):
    shape = Shape(1, len(Quality._fields))
    portable = True

    def read(self, clips: Sequence[Clip], channels: range) -> Floats:
        return np.array([[clip.once(quality_of)] for clip in clips])


def quality_of(clip: Clip) -> Quality:
    scaled = clip.samples / (np.abs(clip.samples).max() or 1)
    bands = _band_powers(trim_zeros(scaled))
    presence = 10 * np.log10(bands[:, _TELEPHONE_BANDS - 1].mean() / bands[:, 2:4].mean())
    heard = bands[:, :_TELEPHONE_BANDS] if is_narrow(clip) else bands
    speech = _is_speech(clip.once(excitation_of))
    return Quality(float(speech), clip.once(treble_of), presence, _clipped(scaled), _clarity(heard), _dryness(heard))


def treble_of(clip: Clip) -> float:
    # Speech that is cut off in the middle of a word ends in a click, which would pass for treble.
    power = clip.once(excitation_of).power
    inner = power[_END_FRAMES:-_END_FRAMES] if len(power) > 3 * _END_FRAMES else power
    spectrum = inner.mean(axis=0, dtype=np.float64) + 1e-20
    return float(10 * np.log10(spectrum[_TREBLE].mean() / spectrum[_MIDDLE].mean()))


def is_narrow(clip: Clip) -> bool:
    return clip.once(treble_of) < NARROW_DB


def narrowed(clip: Clip) -> Clip:
    """Without whatever a resampler left above the telephone band, which differs from one to the next."""
    return Clip(
        shape(trim_zeros(clip.samples), RATE, lambda hertz: np.clip((3700 - hertz) / 200, 0, 1), ringing=_FRAME)
    )


def _band_powers(samples: Samples) -> Floats:
    """(frames, bands). Digital silence says nothing about noise or echo, so it is left out."""
    power = energy(stft(samples, _FRAME, _HOP))
    totals = power.sum(axis=1)
    bands = (power @ _IN_BAND)[totals >= 1e-9 * totals.max()].astype(np.float64) + 1e-20
    return bands[2:-2] if len(bands) > 2 * _LOW_LAG else np.resize(bands, (2 * _LOW_LAG, bands.shape[1]))


def _clipped(samples: Samples) -> float:
    # Resampling and coding leave spikes above a clipped plateau, so the very highest samples do not set the level.
    levels = np.abs(samples[samples != 0])
    return float(np.mean(levels > 0.85 * _quantile(levels, 0.998))) if len(levels) else 0.0


def _clarity(bands: Floats) -> float:
    """The worse of all bands together, which rumble lowers, and of the average band, which hiss lowers."""
    level, floor = bands.mean(axis=0), _quantile(_smoothed(bands, 8), 0.05)
    return float(10 * min(np.log10(level.sum() / floor.sum()), np.log10(level / floor).mean()))


def _dryness(bands: Floats) -> float:
    levels = 10 * np.log10(_smoothed(bands, 2))
    halves = (levels[:, :_TELEPHONE_BANDS], _LOW_LAG), (levels[:, _TELEPHONE_BANDS:], _HIGH_LAG)
    falls = [_quantile(half[:-lag] - half[lag:], 0.99).mean() for half, lag in halves if half.size]
    return float(np.mean(falls))


def _is_speech(excitation: Excitation) -> bool:
    """Speech has syllables, a spectrum that changes, and a pitch that glides. Notes hold theirs, and noise has none."""
    at, voiced = excitation.positions, excitation.voicing > VOICED
    steps = np.abs(np.diff(np.log(excitation.period)))[voiced[1:] & voiced[:-1] & (np.diff(at) == 1)]
    gliding = np.count_nonzero((steps > 0.004) & (steps < 0.1)) / len(at)
    rhythm = _spread(_smoothed(np.maximum(excitation.levels[at[0] : at[-1] + 1, None], -30), 4))
    change = _spread(_smoothed(outline(excitation.power + 1e-4 * excitation.power.mean())[:, :6], 3))
    lively = np.sqrt(gliding) * rhythm * change >= _LEAST_LIVELINESS
    return bool(lively and rhythm >= _LEAST_RHYTHM_DB and gliding >= _LEAST_GLIDING_SHARE * voiced.mean())


def _smoothed(rows: Floats, frames: int) -> Floats:
    frames = min(frames, len(rows))
    return np.asarray(sum(rows[at : len(rows) - frames + 1 + at] for at in range(frames)) / frames)


def _quantile(rows: Floats, share: float) -> Floats:
    """Of each column. NumPy's own takes five times as long at these sizes."""
    ordered, (at, beyond) = np.sort(rows.T), divmod(share * (len(rows) - 1), 1)
    return np.asarray((1 - beyond) * ordered[..., int(at)] + beyond * ordered[..., min(int(at) + 1, len(rows) - 1)])


def _spread(rows: Floats) -> float:
    return float(np.sqrt(rows.var(axis=0).sum()))
