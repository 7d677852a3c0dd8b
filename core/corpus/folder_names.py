"""What the names of folders say of the clips in them: the class, attack, speaker, gender and split."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import takewhile

from spoofmap.core.corpus.search import Search
from spoofmap.core.corpus.table import BONAFIDE, SPOOF, UNKNOWN
from spoofmap.core.corpus.words import GENDER_WORDS, LABEL_WORDS, SPLIT_WORDS
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.support.delimited import keyword
from spoofmap.core.support.folders import walk

type Parts = tuple[str, ...]
"""A folder, by the names that lead to it from the corpus's."""

FILLER = re.compile(r"audios?|clips?|data|files?|flac|mp3|recordings?|samples?|set|speech|voices?|wavs?")
# The other label words also name people, systems and whole corpora: Ai, NaturalSpeech, deepfakes.
_PLAIN_WORDS = {"bonafide", "real", "genuine", "spoof", "spoofs", "spoofed", "fake", "fakes"}
_ROOT = -1


def label_of(name: str) -> str | None:
    return LABEL_WORDS.get(_core_word(name))


def is_plain_label(name: str) -> bool:
    return _core_word(name) in _PLAIN_WORDS


def split_of(parts: Parts) -> str:
    return next(filter(None, (SPLIT_WORDS.get(FILLER.sub("", keyword(part))) for part in parts)), "")


def gender_of(parts: Parts) -> str:
    return next((GENDER_WORDS[word] for word in map(keyword, parts) if word in GENDER_WORDS), UNKNOWN)


def proper_names(parts: Parts) -> Parts:
    """The folders that name a speaker or an attack, not a split, a gender or a file type."""
    return tuple(
        part
        for part in parts
        if not (split_of((part,)) or keyword(part) in GENDER_WORDS or FILLER.fullmatch(part.lower()))
    )


def common_depth(folders: Collection[Parts]) -> int:
    """How many names all of them start with."""
    return len(list(takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))))


def class_facts(folders: Collection[Parts], search: Search) -> dict[Parts, dict[str, str]]:
    """The columns for each folder that is, or lies in, a folder named for a class."""
    position = _class_positions(folders, search)
    labels = {parts: label_of(search.root.name if at == _ROOT else parts[at]) for parts, at in position.items()}
    below = {parts: proper_names(parts[at + 1 :]) for parts, at in position.items()}
    speakers = {name for parts in position if labels[parts] == BONAFIDE for name in below[parts][:1]}
    facts = {}
    for parts, at in position.items():
        speaker = next((name for name in below[parts] if name in speakers), None)
        others = [name for name in below[parts] if name != speaker]
        facts[parts] = {
            "label": labels[parts] or SPOOF,
            "attack": next(iter(others), SPOOF),
            "speaker": speaker or next(iter(others[1:]), UNKNOWN),
            "gender": gender_of(parts),
            "split": split_of(parts),
            "folder": "/".join(proper_names(parts[: max(at, 0)])),
        }
    return facts


def _class_positions(folders: Collection[Parts], search: Search) -> dict[Parts, int]:
    """Of several label-like names in a path, the surest decides: a plain word, and one beside the other class."""
    beside: dict[Parts, set[str]] = defaultdict(set)
    for parts in folders:
        for at, part in enumerate(parts):
            if label := label_of(part):
                beside[parts[:at]].add(label)
    sureness = {
        parts: {
            at: is_plain_label(part) + (len(beside[parts[:at]]) == 2) for at, part in enumerate(parts) if label_of(part)
        }
        for parts in folders
    }
    surest = max((value for marks in sureness.values() for value in marks.values()), default=0)
    if is_plain_label(search.root.name) and surest < (2 if _has_opposite(search) else 1):
        return dict.fromkeys(folders, _ROOT)

    positions = {}
    for parts, marks in sureness.items():
        best = [at for at, value in marks.items() if value == max(marks.values())]
        if len({label_of(parts[at]) for at in best}) > 1:
            raise SpoofmapError(
                f"{search.root.joinpath(*parts)} is named both as real and as spoofed speech "
                f"({', '.join(parts[at] for at in best)}). Rename one of those folders, or write a manifest."
            )
        if best:
            positions[parts] = best[0]
    return positions


def _has_opposite(search: Search) -> bool:
    """Whether the folder that was opened is one of a pair, such as `fake` beside `real`."""
    above = search.at(search.root.parent).root
    if above == search.root:
        return False
    _, neighbours, _ = next(walk(above))
    return {BONAFIDE, SPOOF} <= set(map(label_of, neighbours))


def _core_word(name: str) -> str:
    """`real` from `0_real`, `Real Audio` and `real_wavs`."""
    return FILLER.sub("", re.sub(r"\d", "", keyword(name)))
