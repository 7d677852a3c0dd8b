"""Telling which layout a folder or a file has."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from spoofmap.core.corpus import asvspoof, collection, spoof_sets, tables, trees
from spoofmap.core.corpus.assemble import Listing
from spoofmap.core.corpus.manifest import MANIFEST_NAMES, header_of
from spoofmap.core.corpus.search import Found, Search
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.support.records import RECORD_SUFFIXES

UNFINISHED = ".unfinished"
"""The file that marks a folder until `forge` has filled it."""

type Finder = Callable[[Search], list[Found]]
# The first rank in which anything is found decides.
LAYOUTS: tuple[tuple[Finder, ...], ...] = (
    (tables.find_own_manifest,),
    (asvspoof.find_protocols, spoof_sets.find_mlaad, spoof_sets.find_wavefake, tables.find_usual_tables),
    (tables.find_other_tables,),
    (trees.find_class_folders,),
    (tables.find_scored_tables,),
)


def is_reserved(name: str) -> bool:
    """Whether a file of this name changes how its folder opens."""
    return name.lower() in (*MANIFEST_NAMES, collection.LIST_NAME) or asvspoof.is_protocol_name(name)


def read_listing(source: Path, search: Search) -> Listing:
    """`search` brings the fence and the bona fide label; where it looks is set here."""
    search.check(source)
    if not source.exists():
        raise SpoofmapError(f"{source} does not exist.")
    if not source.is_dir():
        return _read_file(source, replace(search, root=source.parent))
    if (source / UNFINISHED).exists():
        raise SpoofmapError(f"{source} is not finished: run the same `spoofmap forge` command again.")
    if (source / collection.LIST_NAME).is_file():
        return read_listing(source / collection.LIST_NAME, search)
    search = replace(search, root=source)
    for rank in LAYOUTS:
        found = [corpus for find in rank for corpus in find(search)]
        if len(found) > 1:
            choices = "; ".join(f"{corpus.layout} ({corpus.mark})" for corpus in found[:8])
            raise SpoofmapError(
                f"{source} holds {len(found)} corpora. Open the folder or file of one: {choices}. "
                f"To open several as one, list them in {collection.LIST_NAME} under the header source."
            )
        if found:
            return found[0].read()
    if hint := asvspoof.missing_keys_hint(search):
        raise SpoofmapError(f"{source} holds no labels.{hint}")
    return trees.read_folders(search)


def _read_file(file: Path, search: Search) -> Listing:
    if not file.is_file():
        raise SpoofmapError(f"{file} is neither a folder nor an ordinary file.")
    header = header_of(file)
    if file.suffix.lower() not in RECORD_SUFFIXES and collection.is_list(file):
        return collection.read_list(file, search, read_listing)
    if header and spoof_sets.is_mlaad_table(header) and (found := spoof_sets.find_mlaad(search)):
        return found[0].read()
    if not header and asvspoof.edition_of(file):
        return asvspoof.read_protocols([file], search.at(asvspoof.corpus_root(file.parent)))
    return tables.read_table_alone(file, search)
