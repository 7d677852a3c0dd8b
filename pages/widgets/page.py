"""Small pieces of any page. Users' text goes through these, never through Markdown, so that it stays text."""

import math
import time
from collections.abc import Callable, Collection, Mapping
from html import escape
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from spoofmap.core.figures import tables, to_csv, verdict_name
from spoofmap.pages.runtime.jobs import Job, StoppedError, Stopwatch

_STOPPABLE_AFTER_SECONDS = 2
_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}{tables.CSS}</style>"
_sizes = st.components.v2.component("spoofmap_sizes", js=Path(__file__).with_name("sizes.js").read_text("utf-8"))


# The core's messages speak of commands and options; here a visitor has controls instead.
_CONTROLS = {
    "with --bonafide-label VALUE": "in the box Bona fide label, on the Corpus page",
    "--bonafide-label": "the box Bona fide label, on the Corpus page",
    "--higher-is-spoof": "switch on Higher means spoof",
    "`spoofmap evaluate --model FILE`": "load one on the Detector page",
    "`spoofmap corpus`": "the Corpus page",
    "the same `spoofmap forge` command": "the command that forged it",
    "`spoofmap serve`, `score`, `report`, `features`, `forge`, `speakers` and `corpus --speech`": "Explore",
    " (`corpus --decode` reads every sample)": "",
}


def in_controls(message: str) -> str:
    for option, control in _CONTROLS.items():
        message = message.replace(option, control)
    return message


def begin() -> None:
    st.html(_STYLE)
    # The browser turns such a file away by itself, with no more than a red mark.
    limit = st.get_option("server.maxUploadSize")
    with st.container(key="unseen-sizes"):
        _sizes(key="sizes", data=limit, on_names_change=lambda: None, default={"names": []})
    with st.container():
        for name in st.session_state.sizes.get("names") or ():
            notice(f"{name} is too large: the limit is {limit} MB. The command line takes larger files.", "error")


def file_box(
    label: str, name: str, hint: str, take: Callable[[list[UploadedFile]], object], *, several: bool = False
) -> None:
    """It hands its files over and is empty again, so it never shows one that is not in use."""
    turn = st.session_state.get(f"{name}-turn", 0)
    key = f"{name}-{turn}"

    def hand_over() -> None:
        if given := st.session_state[key]:
            st.session_state[f"{name}-turn"] = turn + 1
            take(given if several else [given])

    st.file_uploader(label, accept_multiple_files=several, key=key, on_change=hand_over, help=hint)


def in_address(name: str, hint: str) -> dict[str, Any]:
    """The arguments of a control whose value is part of the link, and outlasts a visit to another page."""
    return {"key": name, "bind": "query-params", "persist_state": "session", "help": hint}


def tabs(name: str, drawings: Mapping[str, Callable[[], object]]) -> None:
    """Only the open tab is worked out, and the link remembers which it is."""
    places = st.tabs(list(drawings), key=name, on_change="rerun", bind="query-params")
    for place, draw in zip(places, drawings.values(), strict=True):
        if place.open:
            with place:
                draw()


def title(heading: str, purpose: str) -> None:
    st.title(heading)
    note(purpose)


def note(text: str) -> None:
    st.html(f'<div class="sm-note">{escape(text)}</div>')


def paragraph(text: str) -> None:
    st.html(f"<p>{escape(text)}</p>")


def heading(text: str) -> None:
    st.html(f"<h2>{escape(text)}</h2>")


def notice(text: str, tone: Literal["info", "warning", "error", "success"] = "info") -> None:
    text = in_controls(text)
    st.html(f'<div class="sm-notice {tone}" role="{"alert" if tone == "error" else "status"}">{escape(text)}</div>')


def headline(label: str, value: str, detail: str = "") -> None:
    parts = f'<div class="label">{escape(label)}</div><span class="value">{escape(value)}</span>'
    st.html(f'<div class="sm-headline">{parts}<span class="detail">{escape(detail)}</span></div>')


def clip_label(name: str, about: str = "", verdict: str = "") -> None:
    badge = f'<span class="sm-badge {escape(verdict)}">{escape(verdict_name(verdict))}</span>' if verdict else ""
    parts = f'<span class="name">{escape(name)}</span>{badge}<span class="about">{escape(about)}</span>'
    st.html(f'<div class="sm-clip">{parts}</div>')


def table(
    rows: pd.DataFrame, *, digits: int = 1, colours: Mapping[str, str] | None = None, unseen: Collection[str] = ()
) -> None:
    with st.container(height=480 if len(rows) > 40 else "content", border=False):
        st.html(tables.to_html(rows, digits=digits, colours=colours, unseen=unseen))


def wait_a_little[T](job: Job[T], seconds: float, *, stoppable: bool = False) -> bool:
    """Whether it finished. A bar with the time left appears at the first report, and goes when the wait is over."""
    place, stopwatch, started = st.empty(), Stopwatch(), time.monotonic()
    row: list[DeltaGenerator] = []

    def stop() -> None:
        job.stop()
        st.session_state.stopped = st.session_state.get("showing")

    def report(stage: str, done: int, total: int) -> None:
        nonlocal stoppable
        if not row:
            line = place.container(horizontal=True, vertical_alignment="bottom", wrap=False)
            row.extend([line.container(width="stretch").empty(), line])
        row[0].progress(min(done / total, 1.0) if total else 0.0, stopwatch.describe(stage, done, total))
        if stoppable and time.monotonic() > started + _STOPPABLE_AFTER_SECONDS:
            row[1].button("Stop", key=f"stop-{id(job)}", on_click=stop, help="What is done so far is kept.")
            stoppable = False

    try:
        return job.wait(report, seconds)
    finally:
        place.empty()


def wait[T](job: Job[T], *, stoppable: bool = True) -> T:
    wait_a_little(job, math.inf, stoppable=stoppable)
    try:
        return job.result()
    except StoppedError:  # By another visitor, a moment before this one asked.
        st.rerun()


def is_stopped(showing: object) -> bool:
    """After Stop, the page would start the same work again. So it waits, until the visitor resumes or moves on."""
    st.session_state.showing = showing
    if st.session_state.get("stopped") != showing:
        st.session_state.pop("stopped", None)
        return False
    notice("Stopped. What was done is kept: resume, or choose other settings.")
    st.button("Resume", type="primary", on_click=st.session_state.pop, args=("stopped",), help="Go on from there.")
    return True


def download(label: str, file_name: str, make: Callable[[], str | bytes], hint: str) -> None:
    """The file is made only when the button is pressed."""
    st.download_button(
        label, make, file_name, on_click="ignore", icon=":material/download:", help=hint, key=f"get-{file_name}"
    )


def table_downloads(rows: pd.DataFrame, name: str) -> None:
    with st.container(horizontal=True):
        download("CSV", f"{name}.csv", lambda: to_csv(rows), "This table, at full precision.")
        download("LaTeX", f"{name}.tex", lambda: tables.to_latex(rows), "This table, for the booktabs package.")
