import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from spoofmap.core import audio
from spoofmap.core.corpus import open_corpus
from spoofmap.core.detection import demo_detector
from spoofmap.core.detection.batch import judge_files
from spoofmap.core.features import extract
from spoofmap.core.features.examples import unpacked
from spoofmap.core.insight import audit_detector
from spoofmap.core.support import cache
from spoofmap.core.support.demo import STUDIO, TRAINED
from spoofmap.core.work import Work


@pytest.mark.parametrize(("allowed", "seconds", "apart"), [(True, 10, True), (True, 0.1, False), (False, 10, False)])
def test_only_long_work_starts_processes_and_only_if_it_may(allowed, seconds, apart):
    found = Work(2, processes=allowed).each("", lambda _: os.getpid(), range(4), seconds_each=seconds)
    assert (os.getpid() not in found) == apart


def test_processes_give_what_threads_give(small_corpus, empty_cache, monkeypatch):
    monkeypatch.setattr("spoofmap.core.work._SECONDS_WORTH_PROCESSES", 0)
    here = extract(small_corpus, demo_detector().readers, Work(2)).values
    cache.shrink()
    apart = extract(small_corpus, demo_detector().readers, Work(2, processes=True)).values
    assert all(np.array_equal(here[key], apart[key]) for key in here)


def test_processes_find_files_by_relative_paths_after_a_change_of_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("spoofmap.core.work._SECONDS_WORTH_PROCESSES", 0)
    work, clip = Work(2, processes=True), open_corpus().clips.file[0]
    work.each("", abs, range(4), seconds_each=1)
    monkeypatch.chdir(tmp_path)
    shutil.copy(clip, "here.flac")
    (_, found), (_, lost) = judge_files(demo_detector(), [Path("here.flac"), Path("gone.flac")], work=work)
    assert found.score == pytest.approx(demo_detector().judge(clip).score, abs=1e-4)
    assert str(lost) == "gone.flac is missing."
    shutil.copy(clip, "other.flac")
    Path("manifest.csv").write_text("path,label,split\nhere.flac,bonafide,eval\nother.flac,spoof,eval\n")
    assert not extract(open_corpus("manifest.csv"), demo_detector().readers, work).left_out


def test_an_audit_is_remembered_for_its_detector_and_gender(make_corpus, tmp_path, empty_cache, monkeypatch):
    corpus, reads, load = open_corpus(make_corpus(tmp_path / "corpus", each=1)), [], audio.load
    monkeypatch.setattr(audio, "load", lambda file, **named: reads.append(1) or load(file, **named))
    first = audit_detector(corpus, demo_detector(), "dev", gender="male")
    reads.clear()
    assert audit_detector(corpus, demo_detector(), "dev", gender="male").equals(first)
    assert not reads
    for detector, gender in ((demo_detector(), "female"), (demo_detector(TRAINED[STUDIO]["robust"]), "male")):
        reads.clear()
        audit_detector(corpus, detector, "dev", gender=gender)
        assert reads


def test_examples_are_unpacked_exactly():
    every = np.arange(2**16, dtype=np.uint16).view(np.float16)
    halves = every[np.isfinite(every)].reshape(-1, 2)
    assert np.array_equal(unpacked(halves), halves.astype(np.float32))
