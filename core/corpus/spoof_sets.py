"""MLAAD and WaveFake, which publish only spoofs, with the real speech that lies beside them."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from spoofmap.core.corpus import trees
from spoofmap.core.corpus.assemble import Listing, without_suffix
from spoofmap.core.corpus.folder_names import Parts, gender_of, is_plain_label, label_of, proper_names
from spoofmap.core.corpus.manifest import header_of
from spoofmap.core.corpus.search import Found, Search
from spoofmap.core.corpus.table import BONAFIDE, SPOOF, UNKNOWN
from spoofmap.core.errors import SpoofmapError

MLAAD, WAVEFAKE = "MLAAD", "WaveFake"
_WAVEFAKE_SYSTEM = re.compile(r"(?i)(ljspeech|jsut)_\w*(gan|glow)\w*|common_voices_prompts_from_\w+")
_REAL_CORPUS = re.compile(r"(?i)m[-_]?ailabs.*|by_book|librispeech|vctk.*|ljspeech[-_\d.]*|jsut(_ver[\d.]+)?")
_ONE_WOMAN = {"ljspeech": "LJSpeech", "jsut": "JSUT"}

type Facts = dict[str, str]


def is_mlaad_table(header: list[str]) -> bool:
    return header[:3] == ["path", "original_file", "language"]


def find_mlaad(search: Search) -> list[Found]:
    """`fake/<language>/<model>/meta.csv`, beside that model's audio."""
    tables = [file for file in search.files if file.name == "meta.csv"]
    for file in tables:
        search.check(file)
    models = [file.parent for file in tables if is_mlaad_table(header_of(file) or [])]
    return [Found(MLAAD, models[0], partial(_read_mlaad, models, search))] if models else []


def find_wavefake(search: Search) -> list[Found]:
    """`generated_audio/<corpus>_<vocoder>/`. Under a folder named fake, they are a corpus of the user's own."""
    systems = [folder for folder in (search.root, *search.folders) if _WAVEFAKE_SYSTEM.fullmatch(folder.name)]
    if not systems or any(map(is_plain_label, systems[0].relative_to(search.root).parts)):
        return []
    return [Found(WAVEFAKE, systems[0], partial(_read_wavefake, systems, search))]


def _read_mlaad(models: list[Path], search: Search) -> Listing:
    spoofs = {folder: {"attack": folder.name, "language": folder.parent.name} for folder in models}
    clips, notes = _with_real_speech(MLAAD, spoofs, search, lambda parts: {"language": _language(parts)})
    return Listing(MLAAD, search.root, clips, notes, MLAAD)


def _language(parts: Parts) -> str:
    """M-AILABS has folders such as `en_US`, where MLAAD has `en`."""
    return next((part[:2] for part in parts if re.fullmatch(r"[a-z]{2}(_[A-Z]{2})?", part)), "")


def _read_wavefake(systems: list[Path], search: Search) -> Listing:
    spoofs = {folder: {"attack": folder.name, **_voice((folder.name,))} for folder in systems}
    clips, notes = _with_real_speech(WAVEFAKE, spoofs, search, lambda parts: {})
    names = without_suffix(clips.path.str.replace(r"^.*/", "", regex=True))
    clips["source"] = names.str.replace(r"_gen(erated)?$", "", regex=True)
    # The archive holds its text-to-speech clips a second time, in a subfolder.
    again = clips.path.str.contains(r"(?:^|/)generated/[^/]*$") & clips.duplicated(["attack", "source"], keep=False)
    if again.any():
        notes += (f"Second copies in the folder `generated` were left out: {int(again.sum()):,}.",)
    return Listing(WAVEFAKE, search.root, clips[~again], notes, WAVEFAKE, split_by="source")


def _with_real_speech(
    layout: str, spoofs: Mapping[Path, Facts], search: Search, more: Callable[[Parts], Facts]
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Other audio counts as real only if its folder's name says so, or is that of a well-known corpus."""
    tree, notes = trees.audio_tree(search)
    facts: dict[Parts, Facts] = {}
    for parts in tree:
        folder = search.root.joinpath(*parts)
        if system := spoofs.get(folder) or spoofs.get(folder.parent):
            facts[parts] = {"label": SPOOF, "speaker": UNKNOWN, "gender": UNKNOWN} | system
        elif SPOOF not in map(label_of, parts) and (marks := [at for at, name in enumerate(parts) if _is_real(name)]):
            speaker = next(iter(proper_names(parts[marks[-1] + 1 :])), UNKNOWN)
            facts[parts] = {"label": BONAFIDE, "attack": BONAFIDE, "speaker": speaker, "gender": gender_of(parts)}
            facts[parts] |= _voice(parts) | more(parts)
    if not facts:
        raise SpoofmapError(f"{search.root} has the folders of {layout}, but none of its audio.")
    if others := [parts for parts in tree if parts not in facts]:
        count, example = sum(len(tree[parts]) for parts in others), search.root.joinpath(*others[0])
        notes += (f"Audio files not known to be real were left out: {count:,}, as in {example}.",)
    clips = trees.rows(tree, facts)
    if not (clips.label == BONAFIDE).any():
        notes += (f"{layout} holds only spoofs. Put a folder named real beside it, and open the folder of both.",)
    return clips, notes


def _is_real(name: str) -> bool:
    return label_of(name) == BONAFIDE or bool(_REAL_CORPUS.fullmatch(name))


def _voice(parts: Parts) -> Facts:
    for word, speaker in _ONE_WOMAN.items():
        if any(word in part.lower() for part in parts):
            return {"speaker": speaker, "gender": "female"}
    return {}
