"""What the server's operator named on the command line. It is the only way in for a model or a plugin."""

import json
import os
from functools import cache
from pathlib import Path

from spoofmap.core.corpus import Corpus
from spoofmap.core.detection import Brought, Detector, Wishes, bring, bring_models, load
from spoofmap.core.support import while_alive
from spoofmap.pages.runtime import server

_WISHES = Wishes(*json.loads(os.environ.get("SPOOFMAP_WISHES") or "[]"))


@while_alive
def brought(corpus: Corpus) -> Brought:
    """Tables belong to the server's own corpus, and models serve any."""
    if str(corpus.source) == server.HOME_CORPUS:
        return bring(_WISHES, corpus)
    return bring_models(_WISHES)


@cache
def detector() -> tuple[Detector | None, str]:
    """With its file's name."""
    if not (file := os.environ.get("SPOOFMAP_MODEL")):
        return None, ""
    home = server.RESULTS.open(server.HOME_CORPUS, bonafide_label=server.HOME_LABEL)
    return load(file, brought=brought(home)), Path(file).name
