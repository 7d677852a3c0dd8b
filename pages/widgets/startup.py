"""Getting to the first map quickly: the browser loads its scripts while the server imports its own."""

import gc
import sys
import threading
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.resources import files
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from spoofmap.pages.runtime.hosts import OwnHostsOnly

ICON, LOGO = (str(Path(__file__).with_name(name)) for name in ("icon.svg", "logo.svg"))
_LOAD_PLOTLY = '<script>addEventListener("load", () => import("./plotly.js"))</script>'


def routes(pages: Iterable[str]) -> list[Route]:
    return [Route("/plotly.js", _plotly), *(Route(f"/{page}", _shell) for page in ("", *pages))]


def _shell(request: Request) -> Response:
    """Streamlit's own page, which also starts Plotly. An element of ours could do so only once all are drawn."""
    page = (files("streamlit") / "static" / "index.html").read_text("utf-8")
    return HTMLResponse(page.replace("</head>", f"{_LOAD_PLOTLY}</head>"), headers={"Cache-Control": "no-cache"})


def _plotly(request: Request) -> Response:
    """In one piece, since every further piece would wait its turn behind the imports."""
    script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    # Compressing its 5 MB for each new browser takes longer than sending them.
    headers = {"Cache-Control": "max-age=86400", "Content-Encoding": "identity"}
    return Response(script, headers=headers, media_type="text/javascript")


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
    # Each file that the browser asks for needs the GIL many times, and would wait 5 ms for it each time.
    sys.setswitchinterval(0.0005)
    _importing.start()
    yield
    _importing.join()  # Stopped in its first second, the server would end in the middle of an import.


def get_ready() -> None:
    """Call it before importing the core: two threads that import the same packages at once can see half of one."""
    if _importing.is_alive():
        _importing.join()
