"""Bona fide speech in, a labelled corpus on disk out."""

import hashlib
import io
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import soundfile

from spoofmap.core import audio
from spoofmap.core.corpus.splits import speaker_splits
from spoofmap.core.corpus.table import BONAFIDE, SPLITS, SPOOF, Corpus
from spoofmap.core.corpus.words import is_blank
from spoofmap.core.errors import AudioError, SpoofmapError, require_choice
from spoofmap.core.forge import destination
from spoofmap.core.forge.attacks import ATTACKS, DEFAULT_ATTACKS, Attack, Synthesiser, find, require
from spoofmap.core.forge.channel import CHANNELS, NONE, TELEPHONE, Call
from spoofmap.core.forge.command import TIMEOUT, Command, parse_command
from spoofmap.core.forge.matching import Original
from spoofmap.core.forge.spoofing import Target, as_made
from spoofmap.core.forge.synthesisers import Line, SynthesisError
from spoofmap.core.support import cache
from spoofmap.core.support.arrays import Samples
from spoofmap.core.support.delimited import to_csv
from spoofmap.core.support.files import write_bytes, write_text
from spoofmap.core.work import Progress, Work, silent

BATCH = 48
"""Lines for one run of a synthesiser that is slow to start. Fixed, so that the result is the same on any cores."""
TRIALS = 3
"""A user's command that fails on this many clips, and works on none, is broken."""


@dataclass(frozen=True)
class Forged:
    manifest: Path
    clips: pd.DataFrame
    """The manifest's rows."""
    problems: tuple[str, ...]
    """A sentence for each source or spoof that was skipped."""


class _Planned(NamedTuple):
    id: str
    file: str
    stem: str
    speaker: str
    gender: str
    split: str
    text: str
    attacks: tuple[Attack, ...]
    matching: bool
    call: Call | None

    def path(self, attack: str) -> str:
        return f"{attack}/{self.stem}_{attack}.flac"

    def rng(self, seed: int, purpose: str) -> np.random.Generator:
        """A stream that does not depend on the other clips or on the order of the work."""
        return np.random.default_rng([seed, *hashlib.sha256(f"{self.id}/{purpose}".encode()).digest()])

    def load(self) -> Target:
        # Float files and resampled ones can pass full scale.
        original = Original(as_made(audio.load(self.file)), name=self.file)
        return Target(original, self.text, self.gender, self.matching, in_eval=self.split == "eval")

    def encode(self, samples: Samples) -> bytes:
        return _to_flac(self.call.carry(samples) if self.call else samples)

    def write(self, out: Path, attack: str, samples: Samples) -> None:
        write_bytes(out / self.path(attack), self.encode(samples))

    def is_written(self, out: Path, attack: str) -> bool:
        return (out / self.path(attack)).exists()


_Waiting = tuple[_Planned, Attack, Line]
"""A source, an attack that is slow to start, and what it is to say."""


@dataclass
class _Made:
    problems: list[str] = field(default_factory=list)
    waiting: list[_Waiting] = field(default_factory=list)

    @contextmanager
    def skipping(self, attack: str, *sources: _Planned) -> Iterator[None]:
        """A program that fails on some clips costs only those spoofs."""
        try:
            yield
        except SynthesisError as error:
            self.problems += [f"{source.file} has no {attack} spoof. {error}" for source in sources]


def forge(
    speech: Corpus,
    out: Path,
    *,
    attacks: Sequence[str] = DEFAULT_ATTACKS,
    commands: Sequence[str] = (),
    timeout: float = TIMEOUT,
    matching: bool = True,
    channel: str = NONE,
    per_clip: float | Mapping[str, float] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Forged:
    """Write every clip of `speech`, its spoofs and manifest.csv into the new or empty folder `out`.

    The same call again finishes a run that was interrupted.
    `commands` add the user's own attacks, each as `name=COMMAND {in} {out}`, with `timeout` seconds for a clip.
    Without `matching`, spoofs are left as their systems made them.
    With the `channel` `telephone`, each clip and its spoofs then go through one simulated call.
    `per_clip` is the mean number of spoofs that a clip gets, overall or by split; by default, one for each attack.
    """
    require_choice(channel, CHANNELS, "channel")
    chosen = _choose(attacks, commands, timeout)
    require(chosen, offer=True)
    sources = _plan(speech.clips, chosen, per_clip, seed, matching)
    if channel == TELEPHONE:
        sources = [source._replace(call=Call.draw(source.rng(seed, "/call"))) for source in sources]
    out, plan = out.resolve(), _plan_digest(sources, chosen, seed)
    destination.check(out, plan)
    for attack in chosen:
        _prepare(attack, [source for source in sources if attack in source.attacks])
    destination.begin(out, plan)
    work = Work(jobs, progress=progress, processes=True)
    # WORLD and the synthesisers hold the GIL, so even a few clips go to processes.
    outcomes = work.each("Forging", partial(_forge_source, out=out, seed=seed), sources, seconds_each=math.inf)
    batches = list(_batches([each for outcome in outcomes for each in outcome.waiting]))
    outcomes += work.each("Speaking", partial(_forge_batch, out=out, seed=seed), batches, seconds_each=math.inf)

    problems = tuple(problem for outcome in outcomes for problem in outcome.problems)
    clips = _manifest(sources, out)
    if clips.empty:
        destination.finish(out)
        raise SpoofmapError(f"No clip of {speech.source} can be used. {' '.join(problems[:3])}")
    write_text(out / "manifest.csv", to_csv(clips))
    destination.finish(out)
    return Forged(out / "manifest.csv", clips, problems)


def _choose(names: Sequence[str], commands: Sequence[str], timeout: float) -> list[Attack]:
    """The named attacks, in the table's order, and then the user's own, named or not."""
    table = dict(ATTACKS)
    for command in (parse_command(definition, timeout) for definition in commands):
        if command.name.lower() in (*table, BONAFIDE, SPOOF) or is_blank(command.name):
            raise SpoofmapError(f"The name {command.name} is taken. Give your attack another.")
        table[command.name.lower()] = Attack(command.name, command, "Your own system.", seen=True)
    named = [find(name, table) for name in names]
    return [attack for attack in table.values() if attack in named or isinstance(attack.method, Command)]


def _plan_digest(sources: list[_Planned], attacks: list[Attack], seed: int) -> str:
    """Changes with whatever decides the clips, apart from the sources' own audio."""
    commands = [attack.method.words for attack in attacks if isinstance(attack.method, Command)]
    dealt = [[attack.name for attack in source.attacks] for source in sources]
    return cache.digest(seed, commands, dealt, [source._replace(file="", attacks=()) for source in sources])


def _prepare(attack: Attack, sources: list[_Planned]) -> None:
    """Before the long work, so that a failed download or a broken command costs nothing."""
    if isinstance(attack.method, Synthesiser) and attack.method.fetch and sources:
        attack.method.fetch()
    if isinstance(attack.method, Command):
        _try_out(attack.method, sources)


def _try_out(command: Command, sources: list[_Planned]) -> None:
    failures = []
    for source in sources:
        try:
            command.run(source.load().original.samples)
            return
        except AudioError:
            continue
        except SynthesisError as error:
            failures.append(error)
        if len(failures) == TRIALS:
            break
    if failures:
        raise SpoofmapError(f"The attack {command.name} made no spoof of the first clips. {failures[0]}")


def _plan(
    clips: pd.DataFrame, attacks: list[Attack], per_clip: float | Mapping[str, float] | None, seed: int, matching: bool
) -> list[_Planned]:
    """Each split's attacks are dealt out in turn, speaker by speaker, so that all get equal shares of all voices."""
    splits = clips["split"] if "split" in clips else speaker_splits(clips, seed=seed)
    clips = clips.assign(split=splits, text=clips.get("text", ""), stem=_stems(list(clips["id"])))
    sources = []
    for split in SPLITS:
        offered = [attack for attack in attacks if attack.seen or split == "eval"]
        wanted = per_clip.get(split) if isinstance(per_clip, Mapping) else per_clip
        share = len(offered) if wanted is None else min(wanted, len(offered))
        rows = clips[clips["split"] == split].sort_values(["gender", "speaker"], kind="stable")
        columns = rows[["id", "file", "stem", "speaker", "gender", "split", "text"]]
        for number, row in enumerate(columns.itertuples(index=False)):
            turns = range(round(number * share), round((number + 1) * share))
            dealt = sorted({turn % len(offered) for turn in turns})
            sources.append(_Planned._make([*row, tuple(offered[index] for index in dealt), matching, None]))
    return sources


def _stems(ids: list[str]) -> list[str]:
    """File names that are safe, and distinct even where letter case is ignored."""
    stems = [re.sub(r"[^\w-]", "-", name)[-60:] for name in ids]
    if len({stem.lower() for stem in stems}) == len(stems):
        return stems
    return [f"{number}-{stem}" for number, stem in enumerate(stems, 1)]


def _forge_source(source: _Planned, out: Path, seed: int) -> _Made:
    try:
        target = source.load()
    except AudioError as error:
        _discard(source, out)
        return _Made(problems=[str(error)])
    real, encoded = out / source.path(BONAFIDE), source.encode(target.original.samples)
    # What an interrupted run left is kept only if the source still sounds the same.
    if not real.exists() or real.read_bytes() != encoded:
        _discard(source, out)
        write_bytes(real, encoded)
    outcome = _Made()
    for attack in source.attacks:
        rng = source.rng(seed, attack.name)
        if isinstance(attack.method, Synthesiser) and attack.method.slow_to_start:
            outcome.waiting.append((source, attack, target.line(attack.method, rng)))
        elif not source.is_written(out, attack.name):
            with outcome.skipping(attack.name, source):
                source.write(out, attack.name, target.spoof(attack, rng))
    return outcome


def _discard(source: _Planned, out: Path) -> None:
    for name in (*(attack.name for attack in source.attacks), BONAFIDE):
        (out / source.path(name)).unlink(missing_ok=True)


def _batches(waiting: list[_Waiting]) -> Iterator[list[_Waiting]]:
    alike = defaultdict(list)
    for source, attack, line in waiting:
        alike[attack.name, line.voice, line.stretch].append((source, attack, line))
    for _, group in sorted(alike.items()):
        for start in range(0, len(group), BATCH):
            yield group[start : start + BATCH]


def _forge_batch(batch: list[_Waiting], out: Path, seed: int) -> _Made:
    sources, attacks, lines = zip(*batch, strict=True)
    outcome, name, method = _Made(), attacks[0].name, attacks[0].method
    assert isinstance(method, Synthesiser)
    # A batch shares one random stream, so it is spoken whole or not at all.
    if all(source.is_written(out, name) for source in sources):
        return outcome
    with outcome.skipping(name, *sources):
        for source, spoken in zip(sources, method.speak(lines), strict=True):
            with outcome.skipping(name, source):
                source.write(out, name, source.load().with_spoken(spoken, source.rng(seed, f"{name}/noise")))
    return outcome


def write_clip(file: Path, samples: Samples) -> None:
    write_bytes(file, _to_flac(samples))


def _to_flac(samples: Samples) -> bytes:
    """In memory, since libsndfile does not say why it could not write a file."""
    steps = np.clip(np.round(samples * 32768), -32768, 32767).astype(np.int16)
    flac = io.BytesIO()
    soundfile.write(flac, steps, audio.RATE, "PCM_16", format="FLAC")
    # An interrupt inside libsndfile's calls back to Python is dropped, and with it a part of the file.
    if not np.array_equal(soundfile.read(io.BytesIO(flac.getvalue()), dtype="int16")[0], steps):
        raise SpoofmapError("A clip was damaged while it was being encoded. Run the same command again.")
    return flac.getvalue()


def _manifest(sources: list[_Planned], out: Path) -> pd.DataFrame:
    clips = pd.DataFrame(
        {
            "path": source.path(attack),
            "label": BONAFIDE if attack == BONAFIDE else SPOOF,
            "attack": attack,
            "speaker": source.speaker,
            "gender": source.gender,
            "split": source.split,
            "family": family,
            "source": source.id,
            **({"handset": source.call.handset} if source.call else {}),
            "text": source.text,
        }
        for source in sources
        for attack, family in [(BONAFIDE, BONAFIDE), *((each.name, each.family) for each in source.attacks)]
        if source.is_written(out, attack)
    )
    return clips if clips.empty or any(source.text for source in sources) else clips.drop(columns="text")
