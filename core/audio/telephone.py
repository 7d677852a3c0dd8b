"""A simulated telephone call: room noise, a handset, the 300-3400 Hz line, and 8-bit μ-law at 8 kHz.

Every seed is another handset of its type, in another room. The types are models of how such microphones behave,
not measurements of real ones.
"""

from collections.abc import Callable

import numpy as np

from spoofmap.core import audio
from spoofmap.core.dsp.filtering import shape
from spoofmap.core.support import Floats, Samples

LINE_RATE = 8000
BAND = (300.0, 3400.0)
SNR_DB = (20.0, 30.0)
_LINE_LEVEL = 10 ** (-26 / 20)  # RMS, of full scale
_MU = 255
_RINGING = 256  # samples of padding, so that a filter's tail does not wrap round to the start

type Response = Callable[[Floats], Floats]
"""Frequencies in Hz to gains in dB."""


def _electret(speech: Floats, random: np.random.Generator) -> Floats:
    """Linear and nearly flat: a slight tilt and a few broad ripples."""
    return _filter(speech, _colouring(random, tilt_db=2.0, ripple_db=3.0))


def _carbon(speech: Floats, random: np.random.Generator) -> Floats:
    """A resonant diaphragm, then granules that saturate sooner one way than the other, and hiss with the speech."""
    resonance, height = random.uniform(1200, 2400), random.uniform(6, 12)
    drive, bias = random.uniform(0.3, 0.7), random.uniform(0.2, 0.5)
    after = _colouring(random, tilt_db=3.0, ripple_db=5.0)
    pressure = _filter(speech, lambda hertz: _peak(hertz, resonance, 500, height))
    current = np.tanh(drive * pressure / _rms(pressure) + bias) - np.tanh(bias)
    return _filter(current * (1 + 0.05 * random.standard_normal(len(current), dtype=np.float32)), after)


HANDSETS: dict[str, Callable[[Floats, np.random.Generator], Floats]] = {"electret": _electret, "carbon": _carbon}


def call(samples: Floats, handset: str = "electret", *, seed: int = 0, rate: int = audio.RATE) -> Samples:
    """Speech at `rate` as the far end of a call receives it, at LINE_RATE."""
    room, device = np.random.default_rng([seed, list(HANDSETS).index(handset)]).spawn(2)
    speech = audio.resample(samples, rate, LINE_RATE)
    received = band_limit(HANDSETS[handset](speech + _room_noise(speech, room), device))
    return mu_law(received * (_LINE_LEVEL / _rms(received)))


def through_line(samples: Floats, handset: str = "electret", *, seed: int = 0) -> Samples:
    """A `call` of 16 kHz speech, brought back to 16 kHz."""
    return audio.resample(call(samples, handset, seed=seed), LINE_RATE, audio.RATE)


def band_limit(samples: Floats) -> Samples:
    """Keep the telephone band of 8 kHz samples; 3 dB down at its edges."""
    low, high = BAND
    return _filter(samples, lambda hertz: -10 * np.log10((1 + (low / hertz) ** 8) * (1 + (hertz / high) ** 64)))


def mu_law(samples: Floats) -> Samples:
    """Compress, round to the 255 levels of a byte, and expand again."""
    steps = np.round(127 * np.log1p(_MU * np.minimum(np.abs(samples), 1)) / np.log1p(_MU))
    return np.asarray(np.sign(samples) * np.expm1(steps / 127 * np.log1p(_MU)) / _MU, dtype=np.float32)


def _room_noise(speech: Floats, random: np.random.Generator) -> Floats:
    """Between white and pink, at a signal-to-noise ratio drawn from SNR_DB."""
    snr_db, slope_db = random.uniform(*SNR_DB), random.uniform(-3, 0)
    white = random.standard_normal(len(speech), dtype=np.float32)
    noise = _filter(white, lambda hertz: slope_db * _octaves(hertz))
    return noise * (_rms(speech) / _rms(noise) * 10 ** (-snr_db / 20))


def _colouring(random: np.random.Generator, *, tilt_db: float, ripple_db: float) -> Response:
    """A random slope of up to `tilt_db` an octave, with three peaks or dips of up to `ripple_db`."""
    tilt = random.uniform(-tilt_db, tilt_db)
    ripples = random.uniform((BAND[0], 200, -ripple_db), (BAND[1], 600, ripple_db), size=(3, 3))
    return lambda hertz: tilt * _octaves(hertz) + sum(_peak(hertz, *ripple) for ripple in ripples)


def _peak(hertz: Floats, centre: float, width: float, height_db: float) -> Floats:
    return np.asarray(height_db / (1 + np.square((hertz - centre) / width)))


def _octaves(hertz: Floats) -> Floats:
    return np.asarray(np.log2(np.maximum(hertz, 100) / 1000))


def _filter(samples: Floats, response: Response) -> Samples:
    def gains(hertz: Samples) -> Floats:
        return np.asarray(np.exp(response(np.maximum(hertz, 1)).astype(np.float32) * np.float32(np.log(10) / 20)))

    return shape(samples, LINE_RATE, gains, ringing=_RINGING)


def _rms(samples: Floats) -> float:
    return max(float(np.sqrt(np.square(samples).mean(dtype=np.float64))), 1e-12)
