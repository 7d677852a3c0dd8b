"""The supervector verifier's frames: cepstra fine enough to resolve single harmonics, brief ones, and pitch."""

from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, rfft

from spoofmap.core.audio.telephone import LINE_RATE
from spoofmap.core.dsp.cepstra import CepstrumSettings, cepstra, deltas, frames, speech_frames, with_deltas
from spoofmap.core.dsp.pitch import track, window_likeness
from spoofmap.core.support import Floats, Ints, Samples

_CEPSTRA, _DELTAS, _CENTRED = 151, 40, 13
_FINE = CepstrumSettings(
    LINE_RATE, "linear", filters=180, coefficients=_CEPSTRA, low=100, high=3700, frame_ms=60, pre_emphasis=0.97
)
_BRIEF = CepstrumSettings(
    LINE_RATE, "linear", filters=48, coefficients=32, low=200, high=3600, fft_size=256, pre_emphasis=0.97
)
_PITCH_WINDOW = np.hanning(320).astype(np.float32)
_PERIODS = range(20, 125)  # in samples: 400 down to 64 Hz
_PITCH_BINS = 110  # up to 1.7 kHz, where harmonics stand clear of the noise

# Where things are among the columns of `voice_frames`.
_DELTA, _PITCH = _CEPSTRA, _CEPSTRA + _DELTAS
_SHAPE = _PITCH + 2
_FIRST_BRIEF = _SHAPE + _CENTRED


class Aspect(NamedTuple):
    """Frames are sorted into so many `kinds` by some columns, and a voice is its means of others in each kind."""

    sorted_by: Ints
    kinds: int
    modelled: slice


ASPECTS = (
    Aspect(np.r_[:40, _DELTA : _DELTA + 10, _PITCH, _PITCH + 1], 96, slice(_SHAPE)),
    Aspect(np.r_[0, _DELTA, _PITCH, _PITCH + 1, _SHAPE + 1, _SHAPE + 2], 64, slice(_SHAPE)),
    Aspect(np.r_[_SHAPE:_FIRST_BRIEF, _DELTA : _DELTA + 9], 64, slice(_FIRST_BRIEF, None)),
)
"""By spectrum, by prosody and by speech sound. Each errs on other trials, so all are used."""


def voice_frames(samples: Samples) -> Samples:
    """For the speech frames of 8 kHz samples: fine cepstra, deltas, pitch, a centred envelope, and brief cepstra.

    Only the level is taken out of the cepstra: their mean holds much of the voice, and the handset is removed later.
    """
    speech = speech_frames(samples, _FINE, within_db=40, drop_at_least=0.25)
    every = cepstra(samples, _FINE)
    static, moving = every[speech], deltas(every[:, :_DELTAS], reach=2)[speech]
    middles = cepstra(samples[(_FINE.frame_length - _BRIEF.frame_length) // 2 :], _BRIEF)[: len(speech)]
    brief = with_deltas(middles, orders=1, reach=2)[speech]
    for coefficients in (static, brief):
        coefficients[:, 0] -= coefficients[:, 0].mean()
    envelope = static[:, :_CENTRED] - static[:, :_CENTRED].mean(axis=0)
    return np.hstack([static, moving, pitch(samples)[speech], envelope, brief], dtype=np.float32)


def pitch(samples: Samples) -> Floats:
    """(frames, 2): the logarithm of the likeliest period in samples, and how periodic the frame is."""
    margin = (_FINE.frame_length - len(_PITCH_WINDOW)) // 2
    middles = frames(samples, _FINE.frame_length, _FINE.hop)[:, margin:-margin]
    magnitudes = np.abs(rfft(middles * _PITCH_WINDOW, _FINE.fft_size)[:, :_PITCH_BINS])
    period, voicing = track(irfft(magnitudes, _FINE.fft_size), window_likeness(_PITCH_WINDOW), _PERIODS)
    return np.column_stack([np.log(period), voicing])
