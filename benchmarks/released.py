"""This checkout beside release 0.1, in turns, so that both meet the same load. It needs the git history.

usage: python benchmarks/released.py SCRATCH JOB... [--corpus CORPUS] [--turns N]
Jobs: start, audit, and with a corpus: first-map, evaluate, features, controls.
`controls` keeps its caches in SCRATCH, since a corpus of ASVspoof's size takes minutes to extract.
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import ROOT, run
from dashboard_times import OWN_MAP, PATIENCE_FOR_A_CORPUS_MS, Visitor, first_map, launch, pill_times, serving
from playwright.sync_api import sync_playwright

RELEASE = "c2d1eed"


def unpacked(scratch):
    """The folder to put on Python's path."""
    if not (package := scratch / RELEASE / "spoofmap").exists():
        package.mkdir(parents=True)
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
        subprocess.run(["tar", "-x", "-C", package], input=archive, check=True)
        # The release fails with PyAV 19. Python and all other libraries are the same on both sides.
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-warn-conflicts", "av<19"]
        subprocess.run([*install, "--target", package.parent], check=True)
    return package.parent


def from_empty(*arguments, **environment):
    with tempfile.TemporaryDirectory() as cache:
        return run(*(str(word).format(cache=cache) for word in arguments), cache=cache, **environment)[0]


def warm_start(browser, **environment):
    if not Path(environment["SPOOFMAP_CACHE"]).exists():
        first_map(browser, **environment)
    return first_map(browser, **environment)


def new_corpus(browser, corpus, **environment):
    with tempfile.TemporaryDirectory() as cache:
        return first_map(browser, corpus, **environment | {"SPOOFMAP_CACHE": cache})


def controls(browser, corpus, **environment):
    with serving(corpus, **environment) as (address, _):
        visitor = Visitor(browser, address)
        visitor.page.goto(f"{address}/?preset=paper-reduced")
        visitor.page.wait_for_function(OWN_MAP, timeout=PATIENCE_FOR_A_CORPUS_MS)
        for folded in visitor.settle().sidebar.get_by_text("Gammatone: channels", exact=True).all():
            folded.click()
        visitor.page.wait_for_timeout(1000)
        times = pill_times(visitor)
        visitor.context.close()
    return np.median(times["channel"] + times["measure"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("jobs", nargs="+")
    parser.add_argument("--corpus")
    parser.add_argument("--turns", type=int, default=3)
    given = parser.parse_args()
    scratch = given.scratch.resolve()
    versions = {"then": {"PYTHONPATH": str(unpacked(scratch))}, "now": {}}
    with sync_playwright() as playwright:
        browser = launch(playwright)
        jobs = {
            "start": partial(warm_start, browser),
            "audit": partial(from_empty, "audit"),
            "first-map": partial(new_corpus, browser, given.corpus),
            "evaluate": partial(from_empty, "evaluate", given.corpus),
            "features": partial(from_empty, "features", given.corpus, "--preset=paper-full", "--out={cache}/f.csv"),
            "controls": partial(controls, browser, given.corpus),
        }
        for job in given.jobs:
            both = [own | {"SPOOFMAP_CACHE": str(scratch / f"{job}-{name}")} for name, own in versions.items()]
            times = np.array([[jobs[job](**environment) for environment in both] for _ in range(given.turns)])
            then, now = np.median(times, axis=0)
            print(
                f"{job}: {now:.1f} s; {RELEASE} {then:.1f} s; {then / now:.2f}x, from {times.round(1).tolist()}",
                flush=True,
            )
