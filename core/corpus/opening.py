"""Opening a folder, a manifest or a protocol."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from spoofmap.core.corpus.access import Fence
from spoofmap.core.corpus.assemble import Listing, as_corpus, as_recordings, as_speech
from spoofmap.core.corpus.layouts import read_listing
from spoofmap.core.corpus.search import Search
from spoofmap.core.corpus.table import Corpus
from spoofmap.core.errors import SpoofmapError, require_choice, require_type
from spoofmap.core.support import DEMOS, VOICES
from spoofmap.core.support.folders import allow

type Roots = Iterable[Path | str] | None


def open_corpus(
    source: Path | str | None = None, *, bonafide_label: str | None = None, roots: Roots = None, as_listed: bool = False
) -> Corpus:
    """Open a labelled corpus from a folder, a manifest, a protocol or `demo:studio`; by default, `demo:voices`.

    `bonafide_label` is the value that means bona fide among labels such as 0 and 1. Given `roots`, nothing outside
    those folders and the demos is read, and a corpus that lists a clip outside them is refused. So is one
    that lists a file as both classes or in two splits, unless it is opened `as_listed`, for a `survey`.
    """
    return _open(partial(as_corpus, as_listed=as_listed), source, bonafide_label, roots)


def open_speech(source: Path | str | None = None, *, bonafide_label: str | None = None, roots: Roots = None) -> Corpus:
    """Open bona fide speech, which needs no labels. Spoofs are left out, and `split` is there only if it was given."""
    return _open(as_speech, source, bonafide_label, roots)


def open_recordings(
    source: Path | str | None = None, *, bonafide_label: str | None = None, roots: Roots = None
) -> Corpus:
    """As `open_corpus`, but recordings without labels are taken too: their `label` and `attack` are `unknown`."""
    return _open(as_recordings, source, bonafide_label, roots)


def _open(
    build: Callable[[Listing, Path], Corpus], source: Path | str | None, bonafide_label: str | None, roots: Roots
) -> Corpus:
    require_type(source, str | os.PathLike | None, "The corpus", "the path of a folder or a manifest")
    fence = None if roots is None else Fence([*roots, *DEMOS.values()])
    check = fence.check if fence else allow
    named = os.fspath(source or VOICES)
    if named.lower().startswith("demo:") and not os.path.lexists(named):
        require_choice(named.lower(), DEMOS, "demo")
    given = DEMOS.get(named.lower()) or Path(os.path.expanduser(named))  # noqa: PTH111 - Path's raises on ~nobody
    try:
        check(given)
        # A manifest that is a link keeps its place: its paths start from where the user sees it.
        path = given.resolve() if given.is_dir() else given.parent.resolve() / given.name
        corpus = build(read_listing(path, Search(path, check, bonafide_label)), path)
    except OSError as error:
        raise SpoofmapError(f"{given} cannot be opened: {error.strerror}.") from None
    if fence:
        fence.check_clips(corpus)
    return replace(corpus, bonafide_label=bonafide_label)
