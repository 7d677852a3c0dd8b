"""Faults that synthesis tends to leave, put into real speech one at a time.

A detector that has seen three attacks learns those three. These copies show it more of what lies around real speech.
Each breaks one regularity of the natural signal.
"""

from collections.abc import Callable

import numpy as np
import scipy.fft

from spoofmap.core.audio import RATE
from spoofmap.core.dsp.filtering import minimum_phase
from spoofmap.core.dsp.frames import hann, overlap_add, stft
from spoofmap.core.dsp.lpc import inverse_filters
from spoofmap.core.support import LATE_IMPORT, Floats, Samples, Spectra

type Random = np.random.Generator


def drifting_phase(samples: Samples, random: Random) -> Samples:
    """Neighbouring harmonics wander apart in phase, the more so the higher they are."""

    def change(spectra: Spectra, hertz: Floats) -> Spectra:
        depth = random.uniform(0.8, 2) * np.minimum(hertz / random.uniform(300, 3000), 1)
        drift = _field(spectra.shape, random, frames=random.uniform(3, 12), bins=random.uniform(4, 30))
        return spectra * _turn(depth * drift)

    return _edit(samples, 512, change)


def noisy_top(samples: Samples, random: Random) -> Samples:
    """Above some frequency the pulses give way to noise of the same spectrum."""

    def change(spectra: Spectra, hertz: Floats) -> Spectra:
        share = np.clip((hertz - random.uniform(700, 3000)) / 1000, 0, 1) * random.uniform(0.6, 1)
        # Frames that disagree in phase cancel in part when they are added up again.
        noise = 2 * _turn(random.uniform(0, 2 * np.pi, spectra.shape))
        return np.asarray(spectra * (np.sqrt(1 - share) + np.sqrt(share) * noise))

    return _edit(samples, int(random.choice([256, 512])), change)


def wobbling_spectrum(samples: Samples, random: Random) -> Samples:
    """Peaks and dips come and go in the spectrum, as no vocal tract would make them."""

    def change(spectra: Spectra, hertz: Floats) -> Spectra:
        ripple = _field(spectra.shape, random, frames=random.uniform(2, 16), bins=random.uniform(6, 20))
        return _reshaped(spectra, random.uniform(0.45, 1) * ripple)

    return _edit(samples, 512, change)


def sluggish_spectrum(samples: Samples, random: Random) -> Samples:
    """The spectrum's outline changes too slowly, as averages from a statistical model do."""

    def change(spectra: Spectra, hertz: Floats) -> Spectra:
        outline = np.log(_blur(np.abs(spectra), frames=1.5, bins=random.uniform(8, 14)) + 1e-9)
        outline -= outline.mean(axis=1, keepdims=True)
        return _reshaped(spectra, _blur(outline, frames=random.uniform(8, 20), bins=random.uniform(1, 25)) - outline)

    return _edit(samples, 512, change)


def pure_harmonics(samples: Samples, random: Random) -> Samples:
    """The breath and jitter between the harmonics are gone, so that the voice is too regular."""

    def change(spectra: Spectra, hertz: Floats) -> Spectra:
        level = np.abs(spectra) + 1e-9
        contrast = np.log(level / _blur(level, frames=0, bins=random.uniform(15, 30)))
        return _reshaped(spectra, random.uniform(0.6, 1.5) * contrast)

    return _edit(samples, int(random.choice([768, 1024])), change)


def moved_formants(samples: Samples, random: Random) -> Samples:
    """The resonances slide along the frequency axis over the speaker's own pulses, as in a filtering voice changer."""

    def change(spectra: Spectra, hertz: Floats) -> Spectra:
        tilt = (1 + (hertz / 300) ** 2) ** random.uniform(0, 1)
        correlations = scipy.fft.irfft(np.square(np.abs(spectra)) * tilt)[:, : random.integers(13, 27)]
        envelopes = np.log(1e-4 + np.abs(scipy.fft.rfft(inverse_filters(correlations), 2 * len(hertz) - 2)))
        shifts = random.choice([-1, 1]) * random.uniform((0.1, 0, -0.15), (0.45, 0.3, 0.1))
        origins = hertz * np.exp(np.interp(hertz, (300, 2000, 8000), shifts))
        gains = envelopes - np.array([np.interp(origins, hertz, envelope) for envelope in envelopes])
        # What stays the same throughout is no more than another microphone.
        gains -= random.random() ** 0.5 * np.average(gains, axis=0, weights=np.abs(spectra).sum(axis=1) + 1e-12)
        return _reshaped(spectra, minimum_phase(gains) if random.random() < 0.7 else gains)

    return _edit(samples, int(random.choice([320, 400, 512])), change)


def spliced(samples: Samples, random: Random) -> Samples:
    """Short stretches come a little early or late, so that the pulses do not follow on."""
    length = int(random.uniform(0.03, 0.08) * RATE)
    piece, within = np.divmod(np.arange(len(samples)), length)
    shifts = random.integers(-80, 81, piece[-1] + 2)
    own, previous = (samples.take(np.arange(len(samples)) + shifts[piece + k], mode="clip") for k in (1, 0))
    fade = np.minimum(within / random.uniform(60, 250), 1)
    return np.asarray(fade * own + (1 - fade) * previous, dtype=np.float32)


DISTORTIONS: dict[str, Callable[[Samples, Random], Samples]] = {
    "drifting phase": drifting_phase,
    "a noisy top": noisy_top,
    "a wobbling spectrum": wobbling_spectrum,
    "a sluggish spectrum": sluggish_spectrum,
    "too pure harmonics": pure_harmonics,
    "moved formants": moved_formants,
    "splicing": spliced,
}


def _edit(samples: Samples, size: int, change: Callable[[Spectra, Floats], Spectra]) -> Samples:
    hop = size // 4
    spectra = change(stft(samples, size, hop), np.fft.rfftfreq(size, 1 / RATE)).astype(np.complex64)
    frames = scipy.fft.irfft(spectra) * hann(size)
    return np.asarray(overlap_add(frames, size, hop, len(samples)), dtype=np.float32)


def _reshaped(spectra: Spectra, log_gains: Floats | Spectra) -> Spectra:
    """Each frame keeps its energy."""
    changed = spectra * np.exp(log_gains)
    before, after = (np.linalg.norm(each, axis=1, keepdims=True) for each in (spectra, changed))
    return np.asarray(changed * (before / (after + 1e-12)))


def _field(shape: tuple[int, ...], random: Random, *, frames: float, bins: float) -> Floats:
    """Noise of unit variance that changes over so many frames and bins."""
    smooth = _blur(random.standard_normal(shape, np.float32), frames=frames, bins=bins)
    return np.asarray(smooth / smooth.std())


def _blur(values: Floats, *, frames: float, bins: float) -> Floats:
    with LATE_IMPORT:
        from scipy.ndimage import gaussian_filter

    return np.asarray(gaussian_filter(values, (frames / 3, bins / 3), truncate=3))


def _turn(angles: Floats) -> Spectra:
    angles = angles.astype(np.float32)
    return np.asarray(np.cos(angles) + 1j * np.sin(angles), dtype=np.complex64)
