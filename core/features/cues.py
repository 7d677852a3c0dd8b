"""What each frame of speech shows about its source, as a row of numbers.

One pair of vocal folds drives every frequency at once, with small faults from cycle to cycle that all bands share.
Synthesis makes the bands too independent or the cycles too alike, and most cues measure one or the other.
"""

import numpy as np
import scipy.fft

from spoofmap.core.dsp.cepstra import triangle_gains
from spoofmap.core.features.band_envelopes import envelope_cues
from spoofmap.core.features.clip import Clip
from spoofmap.core.features.excitation import EDGE, FRAME, HERTZ, RATE, WINDOW_LIKENESS, Excitation, excitation_of
from spoofmap.core.support import Floats, Ints, Samples
from spoofmap.core.support.jit import kernel

_PULSE_REACH = 8
_CYCLE_PARTS = np.array([-0.5, -0.35, -0.2, -0.1, -0.04, 0.04, 0.1, 0.2, 0.35, 0.5], np.float32)
# Frames at a time, few enough for every intermediate array to stay in the processor's cache.
_BATCH = 96
TOGETHER = slice(45, 60)
"""The cues that say how alike each two bands' envelopes are."""


def _triangles(corners: Floats) -> Samples:
    """(bins, bands), each band a weighted mean."""
    gains = triangle_gains(HERTZ, corners)
    return np.ascontiguousarray((gains / gains.sum(axis=1, keepdims=True)).T, dtype=np.float32)


_TURNS = (2 * np.pi * HERTZ / RATE).astype(np.float32)
_BROAD = _triangles(np.array([0, 300, 700, 1200, 1900, 2800, 3900, 5200, 6400, 7000.0]))
_FINE = _triangles(np.geomspace(1550, 8500, 26) - 1500)
_COSINES = scipy.fft.dct(np.eye(24), norm="ortho")[:, 1:17].astype(np.float32)
_QUEFRENCIES = np.array([1, 3, 5, 8, 12, 17, 22, 28, 36, 44])
_RIPPLES = (np.cos(np.outer(_TURNS, np.arange(_QUEFRENCIES[-1]))) / len(_TURNS)).astype(np.float32)


def cues_of(clip: Clip) -> Samples:
    """(frames, cues). The first two are the frame's level and its voicing."""
    excitation = clip.once(excitation_of)
    batches = (slice(start, start + _BATCH) for start in range(0, len(excitation.period), _BATCH))
    own = [
        np.hstack(
            [
                *envelope_cues(excitation.residual_spectra[rows], excitation.period[rows]),
                *_harmonics(excitation, rows),
                *_pulse(excitation, rows),
            ]
        )
        for rows in batches
    ]
    return np.column_stack([*_context(excitation), np.vstack(own), *_ripples(excitation)]).astype(np.float32)


def summarise(cues: Floats) -> Floats:
    """Each cue's mean and log spread over the loud, voiced frames."""
    weights = np.clip((cues[:, 1] - 0.4) / 0.3, 0, 1) * np.clip(cues[:, 0] + 3, 0, 1) + 1e-3
    weights /= weights.sum()
    mean = weights @ cues
    return np.concatenate([mean, np.log(np.sqrt(weights @ np.square(cues - mean)) + 0.01)])


def outline(power: Floats) -> Floats:
    """16 cepstral coefficients of each frame's spectrum, without the one for its level."""
    return np.asarray(np.log(power @ _FINE + 1e-12) @ _COSINES)


def _context(excitation: Excitation) -> list[Floats]:
    """The level and pitch, and how they and the spectrum change towards the neighbouring frames."""
    levels, at, frames = excitation.levels, excitation.positions, np.arange(len(excitation.positions))
    after, before = np.minimum(frames + 1, len(frames) - 1), np.maximum(frames - 1, 0)
    goes_on, follows = (at[after] - at == 1)[:, None], (at - at[before] == 1)[:, None]
    steps = np.clip(levels.take(np.column_stack([at + 1, at - 1]), mode="clip") - levels[at, None], -15, 15)

    def slope(values: Floats) -> Floats:
        return np.asarray((values[after] - values) * goes_on)

    def bend(values: Floats) -> Floats:
        return np.asarray((values[after] + values[before] - 2 * values) * (goes_on & follows))

    pitch, broad = np.log(excitation.period)[:, None], np.log(excitation.power @ _BROAD + 1e-12)
    cepstra = outline(excitation.power)
    motion = np.square(np.hstack([slope(cepstra), bend(cepstra)])).reshape(len(frames), -1, 4).mean(axis=2)
    return [
        *(levels[at] / 10, excitation.voicing, pitch, goes_on.astype(float), follows.astype(float), steps / 5),
        *(np.arcsinh(50 * slope(pitch)), np.log(np.abs(bend(pitch)) + 1e-3)),
        *(slope(broad), np.log(np.abs(bend(broad)) + 0.05), np.log(motion + 0.01)),
    ]


def _harmonics(excitation: Excitation, rows: slice) -> list[Floats]:
    """In eight bands of the residual's spectrum: its level, its flatness, and how clearly the harmonics stand out."""
    period, white = excitation.period[rows, None], excitation.power[rows] * excitation.whitening[rows]
    white /= white.mean(axis=1, keepdims=True) + 1e-20
    comb = np.cos(period * _TURNS)
    logs, level = np.log(white + 1e-4), white @ _BROAD + 1e-4
    mean_log = logs @ _BROAD
    periodicity = (white * comb) @ _BROAD / level / WINDOW_LIKENESS[np.rint(period).astype(int)]
    return [np.log(level), mean_log - np.log(level), periodicity, (logs * comb) @ _BROAD - mean_log * (comb @ _BROAD)]


def _pulse(excitation: Excitation, rows: slice) -> list[Floats]:
    """The residual's moments, the shape of its strongest pulse, and how energy lies over the cycle around it."""
    period = excitation.period[rows]
    offsets = np.rint(period[:, None] * _CYCLE_PARTS).astype(np.int64)
    moments, shape, parts = _around_pulse(excitation.residual[rows], np.maximum(0.55 * period, 30), offsets)
    return [np.arcsinh(moments), np.arcsinh(shape), np.log(parts / (parts.mean(axis=1, keepdims=True) + 1e-9) + 1e-3)]


@kernel
def _around_pulse(residuals: Samples, reaches: Samples, offsets: Ints) -> tuple[Samples, Samples, Samples]:
    """The pulse is sought within `reaches` of the middle, and `offsets` from it part the cycle."""
    moments, shapes = (
        np.empty((len(residuals), 3), np.float32),
        np.empty((len(residuals), 2 * _PULSE_REACH + 1), np.float32),
    )
    parts = np.empty((len(residuals), offsets.shape[1] - 1), np.float32)
    for frame in range(len(residuals)):
        residual, middle = residuals[frame], residuals[frame, EDGE : FRAME - EDGE]
        third = fourth = size = strongest = np.float32(0)
        for at in range(len(middle)):
            third, fourth, size = third + middle[at] ** 3, fourth + middle[at] ** 4, size + abs(middle[at])
        for at, total in enumerate((third, fourth, size)):
            moments[frame, at] = total / len(middle)

        centre, reach = FRAME // 4, int(reaches[frame])
        for at in range(FRAME // 2 - reach, FRAME // 2 + reach + 1):
            burst = residual[at - 1] ** 2 + residual[at] ** 2 + residual[at + 1] ** 2
            if burst > strongest:
                centre, strongest = at, burst
        peak = centre - 1
        for at in (centre, centre + 1):
            if residual[at] > residual[peak]:
                peak = at
        for at in range(shapes.shape[1]):
            shapes[frame, at] = residual[peak - _PULSE_REACH + at]
        for part in range(parts.shape[1]):
            first, last, total = peak + offsets[frame, part], peak + offsets[frame, part + 1], np.float32(0)
            for at in range(first + 1, last + 1):
                total += residual[at] ** 2
            parts[frame, part] = total / max(last - first, 1)
    return moments, shapes, parts


def _ripples(excitation: Excitation) -> list[Floats]:
    """How deep the spectrum's coarse and fine ripples are, without the microphone's, and how fast they change.

    A filter that moves formants leaves traces of the old ones beside the new, which is more than one throat makes.
    """
    spectrum = np.log(excitation.power + 1e-7 * excitation.power.mean() + 1e-20) @ _RIPPLES
    envelope = np.log(excitation.whitening + 1e-9) @ _RIPPLES
    padded = np.vstack([spectrum[:1], spectrum, spectrum[-1:]])
    parts = spectrum - spectrum.mean(axis=0), envelope - envelope.mean(axis=0), (padded[2:] - padded[:-2]) / 2
    return [np.log(np.add.reduceat(np.square(part), _QUEFRENCIES[:-1], axis=1) + 1e-6) for part in parts]
