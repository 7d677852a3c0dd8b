"""A list of corpora, which opens as one. It can also say where a corpus's audio is, and which part of it counts."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from spoofmap.core.corpus import words
from spoofmap.core.corpus.assemble import SPLIT_SEED, Listing, complete, paths_from, stack
from spoofmap.core.corpus.locating import with_audio_in
from spoofmap.core.corpus.manifest import header_of
from spoofmap.core.corpus.search import Search
from spoofmap.core.corpus.splits import speaker_splits
from spoofmap.core.corpus.table import SPOOF, UNKNOWN, official_rows
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.support import DEMOS
from spoofmap.core.support.delimited import first_row, keyword, read_table

LIST_NAME = "corpora.csv"
LAYOUT = "list of corpora"
_COLUMNS = ("source", "corpus", "audio", "label", "split", "subset", "bonafide_label", "notes")
_NAMES = {keyword(name): name for name in _COLUMNS} | dict.fromkeys(["note", "remarks", "comment", "comments"], "notes")
_CODE = r"[A-Z]{1,2}\d+"

type Reader = Callable[[Path, Search], Listing]


def is_list(file: Path) -> bool:
    if file.name.lower() == LIST_NAME:
        return True
    if header := header_of(file):
        # A manifest may call its paths `audio`, and say in `source` where they came from.
        return _is_header(header) and keyword(header[0]) in ("source", "corpus")
    return first_row(file, _is_header) is not None


def _is_header(cells: list[str]) -> bool:
    others = [cell for cell in cells if keyword(cell) not in _NAMES]
    return "source" in map(str.lower, cells) and not words.column_meanings(others) & {"path", "id"}


def read_list(file: Path, search: Search, read: Reader) -> Listing:
    table = read_table(file, header=_is_header, needs="a header with the column source")
    names = [_NAMES.get(keyword(name)) for name in table.cells.columns]
    if None in names or len(set(names)) < len(names):
        found = ", ".join(table.cells.columns)
        raise SpoofmapError(f"{file} has the columns {found}. A list of corpora has, once each: {', '.join(_COLUMNS)}.")
    rows = table.cells.set_axis(names, axis=1).reindex(columns=_COLUMNS, fill_value="")
    table.refuse(rows.source == "", "there is no source. Name a folder, a manifest or a protocol.")
    for name, known in {"label": words.LABEL_WORDS, "split": words.SPLIT_WORDS}.items():
        meant, choices = words.translate(rows[name], known), ", ".join(dict.fromkeys(known.values()))
        table.refuse(
            (meant == "") & (rows[name] != ""), f"the {name} is {{}}. Write {choices}, or nothing.", rows[name]
        )
        rows[name] = meant

    parts = {}
    for line, row in rows.iterrows():
        try:
            parts[line] = _read_part({str(name): value for name, value in row.items()}, file, search, read)
        except SpoofmapError as error:
            raise table.error(line, str(error)) from None
    unlabelled = pd.Series({line: "label" not in part.clips for line, part in parts.items()})
    if not unlabelled.all():
        table.refuse(unlabelled, "{} has no labels. Write bonafide or spoof in the column label.", rows.source)
    return _joined(list(parts.values()), file)


def _read_part(row: dict[str, str], file: Path, search: Search, read: Reader) -> Listing:
    source = _place(row["source"], file, search)
    inner = source / LIST_NAME if source.is_dir() else source
    if inner.is_file() and search.allows(inner) and is_list(inner):
        raise SpoofmapError(f"{source} is a list of corpora itself. Name a corpus's own folder or table.")
    part = read(source, replace(search, bonafide_label=row["bonafide_label"] or search.bonafide_label))
    if row["audio"]:
        folder = _place(row["audio"], file, search)
        if not folder.is_dir():
            raise SpoofmapError(f"{folder} is not a folder.")
        part = with_audio_in(part, search.at(folder), source)
    clips = part.clips
    if row["label"] and "label" in clips:
        clips = clips[clips.label == row["label"]]
        if clips.empty:
            raise SpoofmapError(f"{source} has no clips labelled {row['label']}.")
    elif row["label"]:
        clips = clips.assign(label=row["label"])
        if row["label"] == SPOOF and part.layout != "manifest":  # As under a folder named fake.
            clips = clips.assign(attack=clips.speaker, speaker=UNKNOWN)
    if row["split"]:
        clips = clips.assign(split=row["split"])
    subset = row["subset"].lower() or None
    official_rows(part.layout, clips, subset)
    name = row["corpus"] or part.name or (source.name if source.is_dir() else source.stem)
    return replace(part, clips=clips, name=name, subset=subset)


def _place(cell: str, file: Path, search: Search) -> Path:
    named = os.path.expanduser(cell.replace("\\", "/"))  # noqa: PTH111 - Path's raises on ~nobody
    place = DEMOS.get(named.lower()) or file.parent / named
    search.check(place)
    return place.resolve() if place.is_dir() else place.parent.resolve() / place.name


def _joined(parts: list[Listing], file: Path) -> Listing:
    if len(parts) == 1:
        return parts[0]
    frames = []
    for part in parts:
        clips = complete(part.clips[official_rows(part.layout, part.clips, part.subset)], part.root)
        clips = clips.rename(columns={"corpus": "given_corpus"}).assign(corpus=part.name)
        frames.append(clips.assign(path=paths_from(clips.file, file.parent)).drop(columns="file"))
    clips = stack(frames)
    notes = [f"{part.name}: {note}" for part in parts for note in part.notes]
    # One corpus's A01 or speaker 12 is not another's.
    clips["attack"] = _apart(clips, "attack", _CODE).mask(clips.attack == SPOOF, clips.corpus)
    clips["speaker"], clips["id"] = _apart(clips, "speaker", r"\d+"), _apart(clips, "id", ".*")
    known = clips[clips.speaker != UNKNOWN]
    if shared := int((known.groupby("speaker").corpus.nunique() > 1).sum()):
        notes.append(f"Speakers with the same name in several corpora, each taken as one person: {shared:,}.")
    if "split" in clips and (lacking := clips.split == "").any():
        clips.loc[lacking, "split"] = speaker_splits(clips[lacking], seed=SPLIT_SEED)
        notes.append(f"Seeded splits were made for {', '.join(clips.corpus[lacking].unique())}, which had none.")
    if "label" not in parts[0].clips:
        clips = clips.drop(columns=["label", "attack"])
    name = file.parent.name if file.name.lower() == LIST_NAME else file.stem
    doubt = next((part.doubt for part in parts if part.doubt), "")
    return Listing(LAYOUT, file.parent, clips, tuple(notes), name, doubt=doubt)


def _apart(clips: pd.DataFrame, column: str, pattern: str) -> pd.Series:
    """The column, with the corpus's name before those values of this pattern that several corpora have."""
    values = clips[column]
    clashing = values.str.fullmatch(pattern) & (clips.corpus.groupby(values).transform("nunique") > 1)
    return values.mask(clashing, clips.corpus + "/" + values)
