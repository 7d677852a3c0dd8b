"""The dashboard: navigation and the shared sidebar."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import streamlit as st

# This folder is the package, and `streamlit run app.py` must find it without an install.
if "spoofmap" not in sys.modules and (
    spec := spec_from_file_location("spoofmap", Path(__file__).with_name("__init__.py"))
):
    sys.modules["spoofmap"] = module_from_spec(spec)

from spoofmap.core.errors import SpoofmapError
from spoofmap.pages.widgets import startup

PAGES = {
    "": ["Explore", "Tour", "Upload", "Speakers"],
    "Analyse": ["Results", "Compare", "Suggest", "Audit", "Method"],
    "Your own": ["Corpus", "Detector"],
}


def main() -> None:
    st.set_page_config(page_title="spoofmap", page_icon=startup.ICON, layout="wide", initial_sidebar_state=336)
    pages = {
        section: [st.Page(f"pages/{title.lower()}.py", title=title, default=title == "Explore") for title in titles]
        for section, titles in PAGES.items()
    }
    current = st.navigation(pages, position="top")
    startup.get_ready()
    from spoofmap.pages.widgets import page, sidebar

    page.begin()
    sidebar.draw()
    try:
        if not page.is_stopped((current.title, st.session_state.study)):
            current.run()
    except SpoofmapError as error:
        page.notice(str(error), "error")


routes = startup.routes(title.lower() for titles in PAGES.values() for title in titles)
app = st.App(main, routes=routes, middleware=startup.MIDDLEWARE, lifespan=startup.lifespan)
