"""Enrolling one voice and checking recordings against it. Nothing here keeps or caches what it is given."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spoofmap.core import audio
from spoofmap.core.audio import telephone
from spoofmap.core.audio.reading import Array, Source
from spoofmap.core.corpus import SPOOF, Corpus
from spoofmap.core.errors import AudioError, SpoofmapError
from spoofmap.core.features import Clip
from spoofmap.core.features.quality import quality_of
from spoofmap.core.metrics.eer import eer_threshold
from spoofmap.core.speakers.experiment import supervector_outcome
from spoofmap.core.speakers.protocol import ENROLMENT_HANDSET, Plan
from spoofmap.core.speakers.supervector import Verifier, Voice, train_for
from spoofmap.core.speakers.tandem import IMITATING, attack_kinds
from spoofmap.core.support import Samples
from spoofmap.core.work import Work

SAME, UNSURE, DIFFERENT = "same", "unsure", "different"
GOOD_ENROLMENT_SECONDS = 15
MAX_MINUTES = 5
_FALSE_ACCEPTS = 0.01
_EXAMPLE_CLIPS = 3
_COMPARED = range(2, 13)  # Each with all the others.


@dataclass(frozen=True)
class Answer:
    score: float
    verdict: str


@dataclass(frozen=True, eq=False)
class Booth:
    """Takes 16 kHz samples, and sends them down the same line as its background."""

    verifier: Verifier
    reject_below: float
    """The EER threshold of known trials."""
    accept_above: float
    """What only one in a hundred of their impostors reached."""

    @classmethod
    def of(cls, plan: Plan, work: Work) -> Booth:
        protocol = plan.tuning or plan.trial
        verifier = train_for(protocol, work)
        target, impostor = supervector_outcome(protocol, work, verifier).classes(protocol)
        even = eer_threshold(target, impostor)
        return cls(verifier, even, max(even, float(np.quantile(impostor, 1 - _FALSE_ACCEPTS))))

    def enrol(self, recordings: Sequence[Samples]) -> Voice:
        check_length(recordings)
        return self.verifier.enrol([self._hear(samples) for samples in recordings])

    def verify(self, voice: Voice, samples: Samples) -> Answer:
        check_length([samples])
        score = voice.score(self.verifier.embed(self._hear(samples)))
        return Answer(score, SAME if score > self.accept_above else UNSURE if score > self.reject_below else DIFFERENT)

    def strangers(self, enrolled: Sequence[Samples], new: Sequence[Samples]) -> list[bool]:
        """For each new recording, whether it may be another person's than those enrolled, or else than the others."""
        if enrolled:
            voice = self.enrol(enrolled)
            together = self.verify(voice, np.concatenate(new)).verdict == SAME
            allowed = (SAME, UNSURE) if together else (SAME,)
            return [self.verify(voice, samples).verdict not in allowed for samples in new]
        if len(new) not in _COMPARED:
            return [False] * len(new)
        others = ([*new[:at], *new[at + 1 :]] for at in range(len(new)))
        odd = [self.verify(self.enrol(rest), one).verdict == DIFFERENT for one, rest in zip(new, others, strict=True)]
        return [False, *odd[1:]] if all(odd) else odd

    def _hear(self, samples: Samples) -> Samples:
        if self.verifier.augment:
            return telephone.call(samples, ENROLMENT_HANDSET, seed=zlib.crc32(samples.tobytes()))
        return audio.resample(samples, audio.RATE, telephone.LINE_RATE)


def joined(sources: Sequence[str]) -> Samples:
    return np.concatenate([audio.load(source) for source in sources])


def hear(source: Source | Array, name: str) -> Samples:
    """The verifier gives noise a score as readily as speech, so only speech gets to it."""
    samples = audio.load(source, name=name)
    if len(samples) > 60 * MAX_MINUTES * audio.RATE:
        raise AudioError(name, f"is too long: the limit here is {MAX_MINUTES} minutes.")
    if not quality_of(Clip(samples)).speech:
        raise AudioError(name, "does not sound like speech: it may be noise, music or a tone, or be drowned by them.")
    return samples


def seconds(recordings: Sequence[Samples]) -> float:
    return sum(map(len, recordings)) / audio.RATE


def check_length(recordings: Sequence[Samples]) -> None:
    if seconds(recordings) > 60 * MAX_MINUTES:
        raise SpoofmapError(f"The limit is {MAX_MINUTES} minutes of speech to enrol, and as much to test.")


def example_tests(plan: Plan, corpus: Corpus) -> dict[str, list[str]]:
    """Names and files: for each trial speaker a few real clips, and a few imitations, that are not enrolled."""
    clips, examples = corpus.clips, {}
    imitating = [name for name, kind in attack_kinds(clips).items() if kind == IMITATING]
    spoofs = clips[(clips.label == SPOOF) & clips.attack.isin(imitating)]
    real = plan.trial.table[plan.trial.table.target].drop_duplicates("file")
    for enrolment in plan.trial.enrolments:
        examples[f"{enrolment.speaker}, real"] = real.file[real.claimed == enrolment.speaker].tolist()[:_EXAMPLE_CLIPS]
        own = spoofs[spoofs.speaker == enrolment.speaker]
        if "source" in clips:
            own = own[~own.source.isin(clips.source[clips.file.isin([call.file for call in enrolment.calls])])]
        if len(own):
            attack = own.attack.iloc[0]
            files = own.file[own.attack == attack].tolist()
            examples[f"{enrolment.speaker}, spoofed by {attack}"] = files[:_EXAMPLE_CLIPS]
    return examples
