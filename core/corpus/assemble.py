"""From what a layout knows to the full table: ids, absolute paths, and defaults for the rest."""

import os
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import pandas as pd

from spoofmap.core.audio import AUDIO_SUFFIXES
from spoofmap.core.corpus.repeats import check_repeats
from spoofmap.core.corpus.splits import shared_speakers, speaker_splits
from spoofmap.core.corpus.table import ASVSPOOF_2021, BONAFIDE, COLUMNS, SPLITS, SPOOF, UNKNOWN, AsvFiles, Corpus
from spoofmap.core.corpus.words import attacks
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.support import DEMOS

SPLIT_SEED = 0
_WITHOUT_LABELS = (
    "Recordings without labels suit `spoofmap serve`, `score`, `report`, `features`, `forge`, `speakers` and "
    "`corpus --speech`."
)
_ACCENTED = r"[^\x00-\x7f]"
_BLANKS = {"speaker": UNKNOWN, "gender": UNKNOWN}


@dataclass(frozen=True)
class Listing:
    """What a layout's reader returns. `clips` needs only `path`, relative to `root` or absolute."""

    layout: str
    root: Path
    clips: pd.DataFrame
    notes: tuple[str, ...] = ()
    name: str = ""
    asv_scores: Mapping[str, AsvFiles] = field(default_factory=dict)
    subset: str | None = None
    split_by: str = "speaker"
    """The column whose clips made-up splits keep together."""
    doubt: str = ""
    """For clips without labels: a sign that they are not all real speech."""


def as_corpus(listing: Listing, source: Path, *, as_listed: bool = False) -> Corpus:
    if "label" not in listing.clips:
        raise SpoofmapError(
            f"{source} does not say which clips are real: it needs a manifest with a label column (bonafide or spoof), "
            f"folders named real and fake, or ASVspoof protocols. {listing.doubt or _WITHOUT_LABELS}"
        )
    clips = complete(listing.clips, listing.root)
    repeats = check_repeats(clips, source, refuse=not as_listed)
    made_splits = "split" not in clips
    if made_splits:
        splits = speaker_splits(clips.assign(speaker=clips[listing.split_by]), seed=SPLIT_SEED)
        clips.insert(COLUMNS.index("split"), "split", splits)
    of_splits = tuple(_split_notes(clips, made_splits))
    notes = (*listing.notes, *repeats, *of_splits, *_class_notes(clips), *_gender_notes(clips))
    return replace(_corpus(listing, source, clips, notes, made_splits), split_notes=of_splits)


def as_recordings(listing: Listing, source: Path) -> Corpus:
    if "label" in listing.clips:
        return as_corpus(listing, source)
    clips = complete(listing.clips, listing.root).assign(label=UNKNOWN, attack=UNKNOWN, split="eval")
    return _corpus(listing, source, clips, listing.notes, False)


def as_speech(listing: Listing, source: Path) -> Corpus:
    if "label" not in listing.clips and listing.doubt:
        raise SpoofmapError(
            f"{source} may hold spoofs, so it is not taken as real speech. {listing.doubt} "
            "Open a folder of real speech alone, or a manifest with a label column."
        )
    clips = complete(listing.clips, listing.root)
    repeats = check_repeats(clips, source, refuse=True)
    clips = clips[clips.label == BONAFIDE].reset_index(drop=True)
    if clips.empty:
        raise SpoofmapError(f"{source} holds no bona fide speech.")
    if "split" in clips and clips.split.nunique() == 1:
        clips = clips.drop(columns="split")
    return _corpus(listing, source, clips, (*listing.notes, *repeats), False)


def complete(clips: pd.DataFrame, root: Path) -> pd.DataFrame:
    """Every column of the contract but `split`, in order, then the corpus's own."""
    defaults = {"label": BONAFIDE, "attack": SPOOF, "speaker": UNKNOWN, "gender": UNKNOWN}
    clips = clips.reset_index(drop=True).assign(**{name: v for name, v in defaults.items() if name not in clips})
    clips = clips.assign(attack=attacks(clips.attack, clips.label), file=files_of(clips.path, root), id=_ids(clips))
    return clips[[*(name for name in COLUMNS if name in clips), *(name for name in clips if name not in COLUMNS)]]


def stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Several listings' clips as one table, with blanks where one lacks another's column."""
    clips = pd.concat(frames, ignore_index=True)
    if "id" in clips and clips.id.isna().any():
        clips = clips.rename(columns={"id": "given_id"})
    for name in clips.columns:
        if not pd.api.types.is_numeric_dtype(clips[name]):
            clips[name] = clips[name].astype(object).where(clips[name].notna(), _BLANKS.get(name, "")).astype(str)
    return clips


def without_suffix(paths: pd.Series) -> pd.Series:
    return paths.str.replace(rf"(?i)\.(?:{'|'.join(suffix[1:] for suffix in AUDIO_SUFFIXES)})$", "", regex=True)


def is_text(name: str) -> bool:
    """False for a file name whose bytes are not valid in the system's encoding; tables cannot hold those."""
    return name.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in name)


def _corpus(listing: Listing, source: Path, clips: pd.DataFrame, notes: tuple[str, ...], made_splits: bool) -> Corpus:
    own = listing.root in (source, source.parent)  # A list elsewhere may take only a part of a demo.
    demo = next((name for name, folder in DEMOS.items() if own and listing.root == folder.resolve()), None)
    name = demo or listing.name or listing.root.name
    corpus = Corpus(name, source, listing.layout, clips, notes, made_splits, listing.asv_scores, demo is not None)
    if not listing.layout.startswith(ASVSPOOF_2021):
        return corpus
    corpus = corpus.with_subset(listing.subset)
    counted = f"the {listing.subset or 'eval'} subset: {corpus.official.sum():,} of these {len(clips):,} clips"
    return (
        corpus if corpus.official.all() else replace(corpus, notes=(*notes, f"Official figures count only {counted}."))
    )


def files_of(paths: pd.Series, root: Path) -> pd.Series:
    """Absolute paths, with accents spelled as they are on the disk."""
    if not is_text(str(root)):
        raise SpoofmapError(f"The name of {root!a} is not valid text on this system. Rename it, or use a UTF-8 locale.")
    files = paths.where(paths.str.match(r"/|[A-Za-z]:/"), f"{root.as_posix().rstrip('/')}/" + paths)
    accented = paths.str.contains(_ACCENTED)
    if not accented.any():
        return files
    return files.mask(accented, files[accented].map(partial(_as_on_disk, spellings=cache(_spellings))))


def paths_from(files: pd.Series, root: Path) -> pd.Series:
    """Absolute paths, made relative where they lie under `root`."""
    return files.str.replace("/./", "/", regex=False).str.removeprefix(f"{root.as_posix().rstrip('/')}/")


def _as_on_disk(path: str, spellings: Callable[[str], dict[str, str]]) -> str:
    """Tables are read with composed accents, but any name in a path may come from macOS, which keeps them separate."""
    if path.isascii() or "/" not in path or os.path.lexists(path):
        return path
    folder, _, name = path.rpartition("/")
    folder = _as_on_disk(folder, spellings)
    return f"{folder}/{spellings(folder).get(unicodedata.normalize('NFC', name), name)}"


def _spellings(folder: str) -> dict[str, str]:
    try:
        return {unicodedata.normalize("NFC", name): name for name in os.listdir(f"{folder}/")}  # noqa: PTH208
    except OSError, ValueError:
        return {}


def _ids(clips: pd.DataFrame) -> pd.Series:
    """The file's bare name; where several share one, as much more of the path as tells them apart."""
    ids: pd.Series = clips.id if "id" in clips else without_suffix(clips.path.str.replace(r"^.*/", "", regex=True))
    if ids.is_unique:
        return _composed(ids)
    for longer in (without_suffix(clips.path), clips.path):
        ids = ids.mask(ids.duplicated(keep=False), longer)
    ids = _composed(ids)
    repeat = ids.groupby(ids).cumcount()
    return ids.mask(repeat > 0, ids + "#" + (repeat + 1).astype(str))


def _composed(names: pd.Series) -> pd.Series:
    """With accents as tables and score files are read."""
    return names.str.normalize("NFC") if names.str.contains(_ACCENTED).any() else names


def _split_notes(clips: pd.DataFrame, made: bool) -> list[str]:
    notes = []
    present = set(clips.split.unique())
    shared, unknown = shared_speakers(clips), int((clips.speaker == UNKNOWN).sum())
    if made:
        how = "clips" if shared or unknown else "speakers, none in two splits"
        notes.append(
            f"The corpus has no splits, so seeded ones were made: 40% train, 20% dev and 40% eval of its {how}."
        )
        if unknown:
            notes.append(
                f"A voice may be in several splits and flatter results: {unknown:,} of the clips have no speaker."
            )
    elif present == {"eval"}:
        notes.append("All clips are eval clips: score them with a detector trained on another corpus.")
    elif absent := [split for split in SPLITS if split not in present]:
        notes.append(f"The corpus has no {' or '.join(absent)} split.")
    if shared:
        notes.append(f"Speakers heard in more than one split, which flatters results: {len(shared):,}.")
    return notes


def _class_notes(clips: pd.DataFrame) -> list[str]:
    labels = clips.label.unique()
    return [f"Every clip is labelled {labels[0]}; error rates need both classes."] if len(labels) == 1 else []


def _gender_notes(clips: pd.DataFrame) -> list[str]:
    unknown = int((clips.gender == UNKNOWN).sum())
    if unknown == len(clips):
        return ["The corpus gives no genders, so they are pooled."]
    return [f"{unknown:,} of {len(clips):,} clips have no gender and use the pooled model."] if unknown else []
