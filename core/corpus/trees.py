"""Corpora that say everything with folder names: real and fake, one folder for each speaker, LibriSpeech."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from spoofmap.core.audio import audio_among
from spoofmap.core.corpus import doubts
from spoofmap.core.corpus.assemble import Listing, is_text, without_suffix
from spoofmap.core.corpus.folder_names import (
    Parts,
    class_facts,
    common_depth,
    gender_of,
    is_plain_label,
    label_of,
    proper_names,
)
from spoofmap.core.corpus.search import Found, Search
from spoofmap.core.corpus.table import BONAFIDE, SPOOF, UNKNOWN
from spoofmap.core.corpus.words import GENDER_WORDS
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.support.delimited import read_text
from spoofmap.core.support.folders import walk

CLASS_FOLDERS = "real and fake folders"
OUTSIDE_CLASSES = "Audio files outside the real and fake folders were left out: {:,}."
SOME_IN_SPLITS = "Only some clips are in train, dev or eval folders, so those names were ignored."
_LIBRISPEECH_ID = r"\d+-\d+-\d{4}"

type Tree = dict[Parts, list[str]]
"""The audio files in each folder that has any."""
type Facts = Mapping[Parts, dict[str, str]]


def find_class_folders(search: Search) -> list[Found]:
    marks = {label: folder for folder in reversed(search.folders) if (label := label_of(folder.name))}
    if len(marks) < 2:
        return []
    return [Found(CLASS_FOLDERS, marks[BONAFIDE], lambda: read_folders(search, paired=True))]


def read_folders(search: Search, *, paired: bool = False) -> Listing:
    """Classes, if there is a `paired` folder for each or all is plainly named fake; otherwise unlabelled speech."""
    tree, notes = audio_tree(search)
    facts = class_facts(tree, search)
    if paired and not facts:
        raise SpoofmapError(f"The real and fake folders in {search.root} hold no audio files.")
    if not tree:
        raise SpoofmapError(f"{search.root} holds no audio files, manifest or ASVspoof protocols.")
    if paired or are_classes(facts, tree, search):
        return _classes(tree, facts, notes, search)
    return _speech(tree, notes, search)


def are_classes(facts: Facts, folders: Collection[Parts], search: Search) -> bool:
    """Whether the folders give both classes, or are all plainly spoofs. A lone folder such as `Ai` proves nothing."""
    labels = {each["label"] for each in facts.values()}
    plain = all(parts in facts and any(map(is_plain_label, (search.root.name, *parts))) for parts in folders)
    return len(labels) == 2 or (labels == {SPOOF} and plain)


def audio_paths(search: Search) -> list[str]:
    return ["/".join((*parts, name)) for parts, names in audio_tree(search)[0].items() for name in names]


def _speech(tree: Tree, notes: tuple[str, ...], search: Search) -> Listing:
    """The first folder in which the paths differ is the speaker."""
    names = {parts: proper_names(parts) for parts in tree}
    common = common_depth(names.values())
    facts = {
        parts: {"speaker": next(iter(names[parts][common:]), UNKNOWN), "gender": gender_of(parts)} for parts in tree
    }
    clips = rows(tree, facts)
    ids = without_suffix(clips.path.str.replace(r"^.*/", "", regex=True))
    doubt = doubts.in_folders(tree, search.root) or doubts.in_lists(search)
    if ids.str.fullmatch(_LIBRISPEECH_ID).all():
        return Listing("LibriSpeech", search.root, _with_librispeech_facts(clips, ids, search), notes, doubt=doubt)
    layout = "folder of recordings" if (clips.speaker == UNKNOWN).all() else "one folder per speaker"
    return Listing(layout, search.root, clips, notes, doubt=doubt)


def _classes(tree: Tree, facts: Facts, notes: tuple[str, ...], search: Search) -> Listing:
    if outside := sum(len(names) for parts, names in tree.items() if parts not in facts):
        notes += (OUTSIDE_CLASSES.format(outside),)
    clips = rows(tree, facts)
    if (clips.split == "").any():
        if (clips.split != "").any():
            notes += (SOME_IN_SPLITS,)
        clips = clips.drop(columns="split")
    if clips.folder.nunique() == 1:
        clips = clips.drop(columns="folder")
    else:
        notes += (
            f"{clips.folder.nunique():,} folders were taken as one corpus; the column `folder` tells them apart.",
        )
    if (clips.attack != SPOOF).any() or (clips.speaker != UNKNOWN).any():
        notes += ("Subfolders of real were taken as speakers, and other subfolders of fake as attacks.",)
    return Listing(CLASS_FOLDERS, search.root, clips, notes)


def audio_tree(search: Search) -> tuple[Tree, tuple[str, ...]]:
    tree, unnamed = {}, 0
    for folder, _, names in walk(search.root, check=search.check):
        parts = folder.relative_to(search.root).parts
        audio = audio_among(folder, names)
        if usable := list(filter(is_text, audio)) if all(map(is_text, parts)) else []:
            tree[parts] = usable
        unnamed += len(audio) - len(usable)
    notes = (f"Files whose names are not valid text were left out: {unnamed:,}.",) if unnamed else ()
    return dict(sorted(tree.items())), notes


def rows(tree: Tree, facts: Facts) -> pd.DataFrame:
    folders = pd.DataFrame(list(facts.values()))
    clips = folders.loc[folders.index.repeat([len(tree[parts]) for parts in facts])].reset_index(drop=True)
    return clips.assign(path=["/".join((*parts, name)) for parts in facts for name in tree[parts]])


def _with_librispeech_facts(clips: pd.DataFrame, ids: pd.Series, search: Search) -> pd.DataFrame:
    def pairs(files: list[Path], pattern: str) -> dict[str, str]:
        for file in files:
            search.check(file)
        lines = "\n".join(read_text(file, name=str(file)) for file in files)
        return dict(re.findall(pattern, lines, re.MULTILINE))

    # The list of speakers lies beside the subsets, such as dev-clean.
    lists = [file for file in search.files if file.name == "SPEAKERS.TXT"]
    beside = search.at(search.root.parent).root / "SPEAKERS.TXT"
    sexes = pairs(lists or ([beside] if beside.is_file() else []), r"^(\d+) *\| *([FM]) *\|")
    texts = pairs([file for file in search.files if file.name.endswith(".trans.txt")], r"^(\S+) (.*)")
    speakers = ids.str.replace(r"-.*", "", regex=True)
    clips = clips.assign(
        speaker=speakers, gender=[GENDER_WORDS.get(sexes.get(s, "").lower(), UNKNOWN) for s in speakers]
    )
    return clips.assign(text=[texts.get(clip, "") for clip in ids]) if texts else clips
