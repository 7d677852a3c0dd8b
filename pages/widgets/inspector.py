"""Listening to a clip of the corpus, and looking inside it."""

from collections.abc import Callable
from itertools import cycle
from pathlib import Path

import pandas as pd
import streamlit as st

from spoofmap.core import audio
from spoofmap.core.detection import THIS_CLIP, MappedClips, Why
from spoofmap.core.errors import AudioError
from spoofmap.core.figures import ACCENT, class_name, clip_figure, colours, curves_figure
from spoofmap.core.insight import explain
from spoofmap.core.support import Samples
from spoofmap.pages.widgets import page
from spoofmap.pages.widgets.chart import chart

_REASONS = 3


def play(samples: Samples, *, autoplay: bool = False) -> None:
    st.audio(audio.to_wav(0.7 * audio.normalise_peak(samples)), format="audio/wav", autoplay=autoplay)


def listen(clip: pd.Series[str], *, autoplay: bool = False) -> Samples | None:
    """A player, or the reason why the file can no longer be read."""
    try:
        samples = audio.load_clip(clip.file, name=clip.path)
    except AudioError as error:
        if Path(clip.file).exists():
            page.notice(str(error), "error")
        else:
            page.note("No audio: the file is missing.")
        return None
    play(samples, autoplay=autoplay)
    return samples


def about(clip: pd.Series[str]) -> str:
    score = f" · score {clip.score:+.1f}" if "score" in clip else ""
    return f"{class_name(clip.attack)} · {clip.speaker}{score}"


def player_bar(mapped: MappedClips, row: int, *, autoplay: bool) -> Samples | None:
    clip = mapped.clips.loc[[row]].iloc[0]
    words, sound = st.columns([3, 2], vertical_alignment="center")
    with sound, st.container(key=f"player-{row}"):
        samples = listen(clip, autoplay=autoplay)
    with words:
        threshold = mapped.applied.model.threshold
        side = "above" if clip.score > threshold else "below"
        page.clip_label(clip.id, f"{about(clip)}, {side} the threshold of {threshold:+.1f}")
    return samples


def playlist(clips: pd.DataFrame, name: str, *, choose: Callable[[int], None] | None = None) -> None:
    """A line for each clip, with a player and, given `choose`, a button that shows it on the map."""
    for row, clip in clips.iterrows():
        words, sound, *button = st.columns([6, 4, 1] if choose else [6, 4], vertical_alignment="center")
        with words:
            page.clip_label(clip.id, about(clip))
        with sound:
            listen(clip)
        if choose:
            hint = "Show this clip on the map and inspect it."
            button[0].button(
                "", icon=":material/my_location:", key=f"{name}-{row}", on_click=choose, args=(row,), help=hint
            )


def details(mapped: MappedClips, row: int, samples: Samples | None, choose: Callable[[int], None]) -> None:
    picture, neighbours = st.columns(2, gap="large")
    if samples is not None:
        with picture:
            st.subheader("Waveform and spectrogram")
            chart(clip_figure(samples), "clip", height=280, after_sound=True)
    with picture if samples is None else neighbours:
        st.subheader("Nearest on the map")
        playlist(mapped.nearest(mapped.place(row), 4, without=row), "neighbour", choose=choose)

    if samples is not None:
        st.subheader("Why")
        draw_why(explain(mapped.applied, row, samples), "why", columns=3)


def draw_why(why: Why, name: str, *, columns: int) -> None:
    page.note(why.meaning)
    palette = colours([]) | {THIS_CLIP: ACCENT}
    for number, (column, reason) in enumerate(zip(cycle(st.columns(columns)), why.reasons[:_REASONS])):
        with column:
            weight = reason.weight
            side = "" if weight is None else f"{abs(weight):.1f} towards {'bona fide' if weight > 0 else 'spoof'}"
            page.clip_label(reason.title, side)
            figure = curves_figure(reason.axis, reason.curves, palette, bold=THIS_CLIP)
            chart(figure, f"{name}-{number}", height=240, after_sound=True)
