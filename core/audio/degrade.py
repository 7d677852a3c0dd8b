"""What rooms, microphones and codecs do to a recording, real or not. Training and the audit both use these."""

import io

import numpy as np
import scipy.fft
import soundfile

from spoofmap.core import audio
from spoofmap.core.audio import RATE, telephone
from spoofmap.core.dsp.filtering import convolve, minimum_phase, shape
from spoofmap.core.dsp.frames import hann, overlap_add, stft
from spoofmap.core.support import Samples

CODECS = {"mp3": ("mp3", "libmp3lame"), "opus": ("ogg", "libopus"), "aac": ("adts", "aac")}
_COMMON_CODINGS = (("mp3", 32), ("mp3", 64), ("opus", 16), ("opus", 24), ("opus", 32), ("aac", 32))
_FILTER_SIZE = 4096


def encode(samples: Samples, codec: str, *, kilobits: int, rate: int = RATE) -> bytes:
    import av

    container, encoder = CODECS[codec]
    # Half of full scale leaves room for the codec's overshoot.
    scaled = audio.resample(0.5 * audio.normalise_peak(samples), RATE, rate)
    # Some silence keeps a clip of the shortest length long enough, whatever the codec trims.
    scaled = np.pad(scaled, (0, rate // 20))
    frame = av.AudioFrame.from_ndarray(scaled[None], format="fltp", layout="mono")
    frame.sample_rate, frame.pts = rate, 0
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(encoder, rate=rate, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.cctx.bit_rate = 1000 * kilobits
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def code(samples: Samples, codec: str, *, kilobits: int, rate: int = RATE) -> Samples:
    """Through a lossy codec and back."""
    return audio.load(encode(samples, codec, kilobits=kilobits, rate=rate))


def add_noise(samples: Samples, random: np.random.Generator, *, snr_db: float, slope: float = 0.0) -> Samples:
    """Gaussian noise whose power falls as frequency to the power of `slope`: 0 is white, 1 pink, 2 brown."""
    size = scipy.fft.next_fast_len(len(samples), real=True)
    white = random.standard_normal(size, np.float32)
    noise = shape(white, RATE, lambda hertz: np.maximum(hertz, 80) ** (-slope / 2))[: len(samples)]
    return np.asarray(samples + noise * (samples.std() / noise.std() * 10 ** (-snr_db / 20)), dtype=np.float32)


def reverberate(samples: Samples, random: np.random.Generator, *, seconds: float, direct_db: float) -> Samples:
    """A room whose echoes die by 60 dB in `seconds`, and together lie `direct_db` below the direct sound."""
    time = np.arange(int(seconds * RATE)) / RATE
    # Single reflections come first, and thicken into a diffuse tail.
    density = np.minimum(0.01 + (time / 0.06) ** 2, 1)
    echoes = random.standard_normal(len(time)) * (random.random(len(time)) < density) / np.sqrt(density)
    echoes *= 10 ** (-3 * time / seconds) * (time > 0.001)
    damping = random.uniform(0, 0.7) ** np.arange(16)
    response = np.convolve(echoes, damping)
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response) * np.sqrt(damping @ damping) ** 0.5
    response[0] = 1
    return convolve(samples, response)


def recolour(samples: Samples, random: np.random.Generator) -> Samples:
    """Another microphone: a minimum-phase response with a low cut, a tilt, ripples and sometimes a high cut."""
    hertz = np.maximum(np.fft.rfftfreq(_FILTER_SIZE, 1 / RATE), 5)
    octaves = np.log2(hertz / 1000)
    decibels = random.uniform(-2, 2) * np.maximum(octaves, -3)
    decibels -= 10 * np.log10(1 + (30 * 8 ** random.random() / hertz) ** (2 * random.integers(1, 5)))
    for centre, width, height in random.uniform((-2.5, 0.15, -7), (3, 0.8, 7), (4, 3)):
        decibels += height / (1 + ((octaves - centre) / width) ** 2)
    if random.random() < 0.25:
        decibels -= 10 * np.log10(1 + np.minimum((hertz / random.uniform(4500, 7500)) ** 30, 1e5))
    return convolve(samples, np.fft.irfft(np.exp(minimum_phase(decibels * np.log(10) / 20))))


def denoise(samples: Samples, random: np.random.Generator) -> Samples:
    """A noise reducer, which turns down whatever is near the noise floor, and often more than it should."""
    size = int(random.choice([320, 512, 640, 1024]))
    spectra = stft(samples, size, size // 4)
    power = np.square(np.abs(spectra)) + 1e-20
    floor = np.maximum(4 * np.percentile(power, 15, axis=0), power.mean() * 10 ** random.uniform(-4.5, -1.5))
    kept = np.maximum(1 - random.uniform(1, 3) * floor / power, 0) ** random.uniform(0.5, 1.5)
    gains = np.maximum(kept, 10 ** random.uniform(-1.5, -0.5)).astype(np.float32)
    return overlap_add(scipy.fft.irfft(spectra * gains) * hann(size) / 1.5, size, size // 4, len(samples))


def phone(samples: Samples, random: np.random.Generator) -> Samples:
    """The same speech over some telephone line: bare μ-law, a filtered line or a handset, and sometimes a codec."""
    kind, line = random.random(), audio.resample(samples, RATE, telephone.LINE_RATE)
    if kind < 0.25:
        handset, seed = str(random.choice(list(telephone.HANDSETS))), int(random.integers(2**31))
        line = telephone.call(line, handset, seed=seed, rate=telephone.LINE_RATE)
    elif kind < 0.45:
        line = telephone.band_limit(line)
    elif kind < 0.65:
        hertz = np.maximum(np.fft.rfftfreq(_FILTER_SIZE, 1 / telephone.LINE_RATE), 5)
        low, high = random.uniform((150, 3200), (350, 3700))
        loss = (1 + (low / hertz) ** (2 * random.integers(1, 5))) * (1 + (hertz / high) ** random.uniform(4, 30))
        line = convolve(line, np.fft.irfft(np.exp(minimum_phase(-np.log(loss) / 2))))
    line, codec = audio.normalise_peak(line) * 10 ** random.uniform(-1.2, -0.1), random.random()
    if codec < 0.15:
        file = io.BytesIO()
        soundfile.write(file, np.pad(line, (0, 320)), telephone.LINE_RATE, "GSM610", format="WAV")
        return audio.load(file.getvalue())
    coded = audio.resample(telephone.mu_law(line), telephone.LINE_RATE, RATE)
    return code(coded, "opus", kilobits=int(random.integers(6, 13)), rate=8000) if codec < 0.3 else coded


def vary(samples: Samples, random: np.random.Generator) -> Samples:
    """The same speech, as another room, microphone, noise reducer and codec might have delivered it."""
    if random.random() < 0.5:
        samples = reverberate(samples, random, seconds=random.uniform(0.1, 0.6), direct_db=random.uniform(3, 20))
    if random.random() < 0.7:
        samples = recolour(samples, random)
    if random.random() < 0.5:
        samples = add_noise(samples, random, snr_db=random.uniform(15, 40), slope=random.uniform(0, 2))
    if random.random() < 0.25:
        samples = denoise(samples, random)
    if random.random() < 0.35:
        codec, kilobits = _COMMON_CODINGS[random.integers(len(_COMMON_CODINGS))]
        samples = code(samples, codec, kilobits=kilobits)
    return samples
