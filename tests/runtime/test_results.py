import gc
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from spoofmap.core.corpus import open_corpus
from spoofmap.core.detection.options import from_options
from spoofmap.core.detection.study import Study
from spoofmap.core.features.sampling import read_each
from spoofmap.core.figures.map import column_colours, map_figure
from spoofmap.core.figures.style import INK, colours
from spoofmap.core.figures.tables import to_html, to_latex
from spoofmap.core.work import Work
from spoofmap.pages.runtime.jobs import Jobs, StoppedError
from spoofmap.pages.runtime.results import SharedResults


def test_a_job_is_shared_and_goes_on_when_its_visitor_leaves():
    jobs, release, runs = Jobs(keep=1), threading.Event(), []

    def work(progress):
        runs.append(1)
        release.wait()
        return 7

    def leave(*status):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        jobs.start("key", work).result(leave)
    second = jobs.start("key", work)
    release.set()
    assert (second.result(), runs) == (7, [1])


def test_old_results_are_dropped_and_failures_tried_again():
    jobs = Jobs(keep=2)
    for key in range(6):
        jobs.start(key, lambda progress: 0).result()
    assert (jobs.has(0), jobs.has(5)) == (False, True)
    with pytest.raises(ZeroDivisionError):
        jobs.start("key", lambda progress: 1 / 0).result()
    assert jobs.start("key", lambda progress: 3).result() == 3


def test_eight_visitors_at_once_each_get_their_own_result(small_corpus, empty_cache):
    studies = [Study(small_corpus, from_options("paper-full", [f"mel:8:{k}"]), split="eval") for k in range(1, 9)]
    library = SharedResults()
    with ThreadPoolExecutor(8) as pool:
        all_mapped = list(pool.map(lambda study: library.mapped(study).result(), studies))
    for study, mapped in zip(studies, all_mapped, strict=True):
        alone = study.mapped(study.analyse(study.extract(Work())))
        assert mapped.clips.score.to_numpy() == pytest.approx(alone.clips.score.to_numpy(), abs=1e-3)


def test_the_library_notices_an_edited_manifest(make_corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("spoofmap.pages.runtime.results._CHECKING_SHARE", 1e9)
    library, manifest = SharedResults(), make_corpus(tmp_path, each=1) / "manifest.csv"
    first = library.open(tmp_path)
    assert library.open(tmp_path) is first
    manifest.write_text(manifest.read_text().replace(",flite,", ",other,"))
    assert "other" in set(library.open(tmp_path).clips.attack)


def test_twenty_attacks_get_twenty_colours_that_no_filter_changes(small_corpus):
    assert len({*colours(f"A{k}" for k in range(20)).values()} - {INK}) == 20
    for gender, split in (("male", "train"), ("pooled", "eval")):
        study = Study(small_corpus, from_options(None, ["waveform"]), gender, split)
        traces = {
            trace.name: trace.marker.color
            for trace in map_figure(study.mapped(study.analyse(study.extract(Work())))).data
        }
        assert (traces["bona fide"], traces["flite"]) == (INK, column_colours(open_corpus())["flite"])


def test_the_tour_pairs_a_spoof_with_its_source():
    study = Study(open_corpus(), from_options(None), split="eval")
    spoofed, real = study.mapped(study.analyse(study.extract(Work()))).sample_pair("lpc")
    assert (spoofed.attack, real.attack, real.source) == ("lpc", "bonafide", spoofed.source)


def test_tables_keep_text_as_text():
    table = pd.DataFrame({"attack": ["<b>x</b>", r"50% \input_{a}"], "eer": [1.234, float("nan")]})
    assert "&lt;b&gt;x&lt;/b&gt;" in to_html(table, colours={"a": "red"})
    assert r"50\% \textbackslash input\_\{a\} & -- \\" in to_latex(table)


def test_stopping_a_job_stops_what_it_waits_for_unless_somebody_else_waits():
    def count(progress):
        for step in range(200):
            progress("Counting", step, 200)
            time.sleep(0.005)
        return step

    jobs = Jobs(keep=4)
    inner = jobs.start("inner", count)
    outer = jobs.start("outer", inner.result)
    outer.wait(seconds=0.1)
    outer.stop()
    time.sleep(0.9)
    assert (outer.failed, inner.failed) == (True, True)

    with ThreadPoolExecutor(1) as other_visitor:
        waiting = other_visitor.submit(jobs.start("inner", count).result)
        time.sleep(0.1)
        jobs.start("inner", count).stop()
        assert waiting.result() == 199


def test_training_that_was_stopped_goes_on_from_its_examples(small_corpus, empty_cache):
    def stop_halfway(stage, done, total):
        if 2 * done > total:
            raise StoppedError

    def position(samples, position):
        read.append(position)
        return position

    read, clips = [], small_corpus.clips.head(40)
    with pytest.raises(StoppedError):
        read_each(clips, position, "", Work(1, progress=stop_halfway), resume="key")
    read.clear()
    assert read_each(clips, position, "", Work(1), resume="key")[1] == list(range(40))
    assert 0 < len(read) < 20


def test_a_corpus_that_nobody_uses_is_let_go(small_corpus):
    results = SharedResults()
    corpus = results.open(small_corpus.source)
    features = weakref.ref(
        results.mapped(Study(corpus, from_options(None, ["mel:2"], ["classifier=svm"]))).result().applied.features
    )
    assert column_colours(corpus) is column_colours(corpus)
    results.let_go()
    assert results.open(small_corpus.source) is corpus
    opened, corpus = weakref.ref(corpus), None
    results.let_go(0)
    gc.collect()
    assert (features(), opened()) == (None, None)
