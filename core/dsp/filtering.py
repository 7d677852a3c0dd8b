"""Filtering a whole signal, by its taps or by its gain at each frequency."""

from collections.abc import Callable

import numpy as np
import scipy.fft

from spoofmap.core.support import LATE_IMPORT, Floats, Samples, Spectra


def convolve(samples: Samples, taps: Floats, *, delay: int = 0) -> Samples:
    """As long as `samples`. `delay` is the tap that stands for no delay at all."""
    with LATE_IMPORT:
        from scipy.signal import fftconvolve

    return np.asarray(fftconvolve(samples, taps.astype(np.float32))[delay : delay + len(samples)], dtype=np.float32)


def shape(samples: Floats, rate: int, gains: Callable[[Samples], Floats], *, ringing: int = 0) -> Samples:
    """Zero-phase `gains` of each frequency in Hz. `ringing` samples keep the filter's tail from wrapping round."""
    size = scipy.fft.next_fast_len(len(samples) + ringing, real=True)
    spectrum = scipy.fft.rfft(samples, size) * gains(scipy.fft.rfftfreq(size, 1 / rate).astype(np.float32))
    return np.asarray(scipy.fft.irfft(spectrum, size)[: len(samples)], dtype=np.float32)


def minimum_phase(log_gains: Floats) -> Spectra:
    """The logarithm of the causal response that has these log gains, over the last axis of an `rfft`."""
    cepstra = scipy.fft.irfft(log_gains)
    half = cepstra[..., : cepstra.shape[-1] // 2]
    half[..., 1:] *= 2
    return np.asarray(scipy.fft.rfft(half, cepstra.shape[-1]))
