"""The dashboard's answers, timed in Chromium from the click to the finished drawing.

The baseline is the same browser's redraw of a change that needs no computing: another colouring.
usage: python benchmarks/dashboard_times.py [CORPUS]
A corpus uses SPOOFMAP_CACHE as it is, and only its controls are timed.
"""

import re
import sys
import tempfile
import time

import numpy as np
import psutil
from common import ROOT
from playwright.sync_api import sync_playwright

from spoofmap.core import audio
from spoofmap.core.corpus import open_corpus

sys.path.insert(0, str(ROOT / "tests"))
from dashboard import Visitor, launch, serving

DRAWS = "() => +document.querySelector('.sm-chart')?.dataset.draws"
OWN_MAP = DRAWS.replace(".sm-chart", ".sm-chart:not([data-name=preview])")
PATIENCE_FOR_A_CORPUS_MS = 30 * 60_000
PAGES = ("tour", "upload", "results", "compare", "method", "audit", "corpus", "detector", "speakers")


def timed(visitor, act, until=None):
    """From the pointer's release until the map is redrawn, or `until` holds."""
    page = visitor.page
    until = until or f"({DRAWS})() > {page.evaluate(DRAWS)}"
    page.evaluate("""() => ['pointerup', 'change'].forEach((kind) =>
      addEventListener(kind, () => (window.began = performance.now()), {capture: true, once: true}))""")
    act()
    taken = page.wait_for_function(f"() => ({until}) && performance.now() - window.began", polling=10).json_value()
    visitor.settle().page.wait_for_timeout(500)
    return taken / 1000


def report(name, times, baseline=None):
    ratio = f" ({np.median(times) / baseline:.1f}x the baseline)" if baseline else ""
    print(f"{name}: median {np.median(times):.2f} s, slowest {max(times):.2f} s{ratio}", flush=True)


def pill_times(visitor):
    def pill(text):
        return visitor.sidebar.locator("button").get_by_text(re.compile(f"^{text}( Hz)?$")).first.click

    choices = {"channel": ("1446", "2264", "0"), "measure": ("kl", "chi", "symkl"), "gender": ("Male", "Female")}
    return {kind: [timed(visitor, pill(name)) for name in names] for kind, names in choices.items()}


def controls(visitor):
    def recolour(name):
        visitor.page.get_by_role("combobox", name="Colour by").click()
        return timed(visitor, visitor.page.get_by_role("option", name=f"Colour: {name}", exact=True).click)

    report("baseline, another colouring", plain := [recolour(name) for name in ("label", "attack") * 2])
    for kind, times in pill_times(visitor).items():
        report(kind, times, np.median(plain))


def click(visitor, row):
    visitor.hover_point(row)
    before = visitor.page.evaluate("() => document.querySelector('audio')?.src ?? ''")
    playing = (
        f"[...document.querySelectorAll('audio')].some((a) => a.src !== '{before}' && !a.paused && a.readyState > 2)"
    )
    return timed(visitor, visitor.click, playing)


def first_map(browser, *arguments, **environment):
    """Seconds from the command's start, in a new tab with nothing cached."""
    visitor, start = Visitor(browser, ""), time.perf_counter()
    with serving(*arguments, **environment) as (address, _):
        visitor.page.goto(address)
        visitor.page.wait_for_function(DRAWS, polling=20, timeout=PATIENCE_FOR_A_CORPUS_MS)
        taken = time.perf_counter() - start
        visitor.context.close()
    return taken


def crowd(browser, address):
    """Eight visitors upload and change a setting at once; each must end as a lone visitor with that link would."""
    visitors = [Visitor(browser, address).open(f"upload?bank=gammatone:10:{k + 1}") for k in range(8)]
    for k, visitor in enumerate(visitors):
        visitor.upload((f"own-{k}.wav", audio.to_wav(audio.load(open_corpus().clips.file[k]))))
    for visitor in visitors:
        visitor.sidebar.locator("button").get_by_text("Male", exact=True).click(no_wait_after=True)
    right = 0
    for k, visitor in enumerate(visitors):
        visitor.page.wait_for_url("**gender=male**")
        seen = visitor.settle().points()
        names = visitor.chart().evaluate("(plot) => plot._fullData.at(-1).text")
        alone = visitor.open(f"upload?bank=gammatone:10:{k + 1}&gender=male").points()
        right += names == [f"own-{k}.wav"] and {row: place for row, place in seen.items() if row >= 0} == alone
        visitor.context.close()
    print(f"eight visitors at once: {right} saw their own map and only their own upload", flush=True)


def first_answer(browser, **environment):
    """The Speakers page, from opening it to the verdicts on two examples."""
    with serving(**environment) as (address, _):
        start, visitor = time.perf_counter(), Visitor(browser, address).open("speakers")
        for label in ("Or an example voice", "Or an example recording"):
            visitor.page.get_by_role("combobox", name=label).click()
            visitor.page.get_by_role("option").first.click()
            visitor.settle()
        visitor.main.get_by_text("Judged by").last.wait_for()
        print(f"first answers on Speakers, empty cache: {time.perf_counter() - start:.1f} s", flush=True)
        visitor.context.close()


def demo(browser, cache):
    for label in ("empty cache", "warm cache"):
        taken = first_map(browser, SPOOFMAP_CACHE=cache, NUMBA_CACHE_DIR=f"{cache}/numba")
        print(f"first map, {label}: {taken:.1f} s", flush=True)
    first_answer(browser, SPOOFMAP_CACHE=f"{cache}/speakers")
    with serving(SPOOFMAP_CACHE=cache) as (address, process):
        crowd(browser, address)
        visitor = Visitor(browser, address).open("?preset=paper-reduced")
        controls(visitor)
        report("click to sound", [click(visitor.open(), row) for row in list(visitor.points())[::40][:4]])

        speech = [audio.load(file) for file in open_corpus().clips.file[:300]]
        visitor.open("upload")
        for name, takes in (("2 s", speech[:4]), ("10 min", [np.concatenate(speech)])):
            files = [(f"{name} {k}.wav", audio.to_wav(samples)) for k, samples in enumerate(takes)]
            report(f"upload, {name}", [timed(visitor, lambda file=file: visitor.upload(file)) for file in files])

        for name in PAGES:
            loads = []
            for _ in range(2):
                start = time.perf_counter()
                visitor.open(name)
                loads.append(time.perf_counter() - start)
            print(f"{name}, loaded from its address: {loads[0]:.1f} s at first, then {loads[1]:.1f} s", flush=True)

        visitor.open("?preset=paper-full")
        pills = visitor.sidebar.locator(
            ".st-key-settings-gammatone-channels-10 [data-testid=stButtonGroup] > div button"
        )
        for change in range(1, 251):
            draws = visitor.page.evaluate(DRAWS)
            # A Gray code: one channel changes each time, and no selection comes twice.
            pills.nth((change & -change).bit_length() - 1).click()
            visitor.page.wait_for_function(f"() => ({DRAWS})() > {draws}")
            if change % 50 == 0:
                print(
                    f"after {change} changes: {psutil.Process(process.pid).memory_info().rss / 1e6:.0f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        if len(sys.argv) > 1:
            with serving(sys.argv[1]) as (served, _):
                controls(Visitor(launch(playwright), served).open("?preset=paper-reduced"))
        else:
            demo(launch(playwright), scratch)
