"""Getting to the first map quickly: the browser loads its scripts while the server imports its own."""

import gc
import re
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.resources import files
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from spoofmap.pages.runtime.hosts import OwnHostsOnly

ICON, LOGO = (str(Path(__file__).with_name(name)) for name in ("icon.svg", "logo.svg"))
_LOAD_PLOTLY = """<script>
window.plotlyLoaded ??= new Promise((onload, onerror) =>
  document.head.append(Object.assign(document.createElement("script"), { src: "plotly.js", onload, onerror })));
</script>"""


def _plotly(request: Request) -> Response:
    """In one piece, since every further piece would wait its turn behind the imports."""
    script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    # A browser parses a function twice before it runs, unless it stands in brackets. This one is the whole library.
    script = re.sub(rb'(?s)\(\) => (\{\n"use strict";.*\})\)\);\s*$', rb"(function () \1)));", script, count=1)
    # Compressing its 5 MB for each new browser takes longer than sending them.
    headers = {"Cache-Control": "max-age=86400", "Content-Encoding": "identity"}
    return Response(script, headers=headers, media_type="text/javascript")


ROUTES = [Route("/plotly.js", _plotly)]
MIDDLEWARE = [Middleware(OwnHostsOnly)]


def _import_core() -> None:
    gc.disable()  # Imports make little garbage, and looking for it would take a fifth of their time.
    try:
        import_module("spoofmap.pages.widgets.sidebar")
    finally:
        gc.freeze()
        gc.enable()


_importing = threading.Thread(target=_import_core, daemon=True)


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    host, port = st.get_option("server.address"), st.get_option("server.port")
    host = "localhost" if host in (None, "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    print(f"spoofmap is at http://{host}:{port} (Ctrl-C stops it)", file=sys.stderr)
    _importing.start()
    yield
    _importing.join()  # Stopped in its first second, the server would end in the middle of an import.


def get_ready() -> None:
    """Call it before importing the core: two threads that import the same packages at once can see half of one."""
    with st.container(key="unseen-loader"):
        st.html(_LOAD_PLOTLY, unsafe_allow_javascript=True)
    if _importing.is_alive():
        _importing.join()
