import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
import soundfile

from spoofmap.core import audio
from spoofmap.core.corpus import open_corpus
from spoofmap.core.features import fit_banks
from spoofmap.core.features.bank import BankSpec
from spoofmap.core.features.extraction import extract as extract_with
from spoofmap.core.support import cache
from spoofmap.core.work import Work

SPEC = BankSpec("gammatone", 4)


def extract(corpus, specs, work=None, needed=None):
    work = work or Work()
    return extract_with(corpus, fit_banks(corpus, specs, work), work, needed)


def values(folder, spec=SPEC, **work):
    return extract(open_corpus(folder), [spec], Work(**work)).values[spec]


@pytest.fixture
def folder(make_corpus, tmp_path, empty_cache):
    return make_corpus(tmp_path / "corpus", each=2)


@pytest.fixture
def reads(monkeypatch):
    files, load = [], audio.load
    monkeypatch.setattr(audio, "load", lambda file, **named: files.append(file) or load(file, **named))
    return files


def edit_manifest(folder, change):
    change(pd.read_csv(folder / "manifest.csv")).to_csv(folder / "manifest.csv", index=False)


def test_a_second_run_reads_no_audio_and_the_number_of_jobs_changes_nothing(folder, reads):
    first = values(folder, jobs=1)
    reads.clear()
    assert np.array_equal(values(folder), first)
    assert reads == []
    cache.shrink()
    assert cache.size() == 0
    assert np.array_equal(values(folder, jobs=3), first)


def test_adding_an_eval_clip_reads_only_that_clip(folder, reads):
    before = values(folder)
    last = open_corpus(folder).clips.query("split == 'eval'").tail(1)
    shutil.copy(last.file.item(), folder / "new.flac")
    edit_manifest(folder, lambda clips: pd.concat([clips.loc[last.index].assign(path="new.flac"), clips]))
    reads.clear()
    after = values(folder)
    assert reads == [str(folder / "new.flac")]
    assert np.array_equal(after, before[[last.index[0], *range(len(before))]])


def test_a_large_corpus_gets_only_the_channels_asked_for_and_the_rest_later(folder, monkeypatch, reads):
    whole = values(folder)
    cache.shrink()
    monkeypatch.setattr("spoofmap.core.features.extraction.WHOLE_BANKS_UP_TO", 10)
    part = extract(open_corpus(folder), [SPEC], needed={SPEC: [2, 3]}).values[SPEC]
    assert np.array_equal(part[..., 8:24], whole[..., 8:24])
    assert np.isnan(np.delete(part, slice(8, 24), axis=2)).all()
    reads.clear()
    extract(open_corpus(folder), [SPEC], needed={SPEC: [3]})
    assert reads == []
    assert np.array_equal(values(folder), whole)


def test_changed_audio_is_noticed(folder):
    before, clips = values(folder), open_corpus(folder).clips
    row = clips.index[clips.split == "eval"][0]
    soundfile.write(clips.file[row], audio.load(clips.file[row])[:20_000], 16_000)
    assert np.flatnonzero((values(folder) != before).any(axis=(1, 2))).tolist() == [row]


def test_a_changed_train_label_changes_every_clip(folder):
    before = values(folder)
    row = open_corpus(folder).clips.query("split == 'train' and label == 'spoof'").index[0]
    edit_manifest(
        folder, lambda clips: clips.mask(clips.index.to_series() == row, clips.assign(label="bonafide", attack="-"))
    )
    assert (values(folder) != before).any(axis=(1, 2)).all()


def test_a_changed_gender_changes_only_the_gendered_view(folder):
    before = values(folder)
    edit_manifest(folder, lambda clips: clips.assign(gender=clips.gender.mask(clips.split == "eval", "unknown")))
    after, unknown = values(folder), (open_corpus(folder).clips.gender == "unknown").to_numpy()
    assert np.array_equal(after[:, 0], before[:, 0])
    assert np.array_equal(after[unknown, 1], after[unknown, 0])


def test_level_matters_only_when_normalisation_is_off(folder):
    clip = open_corpus(folder).clips.query("split == 'eval'").head(1)
    soundfile.write(folder / "quiet.wav", audio.load(clip.file.item()) / 10, 16_000, subtype="FLOAT")
    edit_manifest(folder, lambda clips: pd.concat([clips, clips.loc[clip.index].assign(path="quiet.wav")]))
    on, off = values(folder), values(folder, BankSpec("gammatone", 4, normalise_level=False))
    assert np.abs(on[-1] - on[clip.index[0]]).max() < 5e-3 < 0.05 < np.abs(off[-1] - off[clip.index[0]]).max()


def test_bad_files_are_left_out_with_their_causes_and_come_back_when_mended(folder):
    clean, clips = values(folder), open_corpus(folder).clips
    gone, garbled = clips.index[clips.split == "train"][0], clips.index[clips.split == "eval"][0]
    for row in (gone, garbled):
        shutil.move(clips.file[row], folder / f"{row}.kept")
    (folder / clips.path[garbled]).write_text("not audio")
    features = extract(open_corpus(folder), [SPEC])
    assert set(features.left_out) == {gone, garbled}
    assert "missing" in features.left_out[gone] or "exist" in features.left_out[gone]
    assert np.isfinite(features.values[SPEC][features.usable]).all()
    for row in (gone, garbled):
        shutil.move(folder / f"{row}.kept", clips.file[row])
    assert np.array_equal(values(folder), clean)


def test_truncated_cache_files_are_recomputed(folder, empty_cache):
    clean = values(folder)
    for number, file in enumerate(sorted(empty_cache.rglob("*.joblib"))):
        os.truncate(file, [file.stat().st_size - 9, file.stat().st_size // 2, 0][number % 3])
    assert np.array_equal(values(folder), clean)


def test_shrinking_drops_the_oldest_entries_and_no_file_of_the_users(empty_cache):
    for key in "abc":
        cache.store(key, np.zeros(1000))
        time.sleep(0.02)
    (empty_cache / "mine.txt").write_text("mine")
    cache.recall("a")
    cache.shrink(20_000)
    assert [cache.recall(key) is not None for key in "abc"] == [True, False, True]
    cache.shrink()
    assert (empty_cache / "mine.txt").exists()


def test_a_killed_run_resumes_to_the_same_features(spoofmap, tmp_path, empty_cache):
    arguments = ["features", "--bank", "mel:6", "--out"]
    run = subprocess.Popen([sys.executable, "-m", "spoofmap.core.cli", *arguments, tmp_path / "killed.csv"])
    while len(list(empty_cache.glob("*/*/*.joblib"))) < 10:
        assert run.poll() is None
        time.sleep(0.005)
    run.send_signal(signal.SIGKILL)
    assert run.wait() == -signal.SIGKILL
    resumed = spoofmap(*arguments, tmp_path / "resumed.csv")
    assert "class PMFs" not in resumed.stderr
    assert 0 < int(resumed.stderr.split()[-1].replace(",", "")) < len(open_corpus().clips)
    cache.shrink()
    spoofmap(*arguments, tmp_path / "clean.csv")
    assert (tmp_path / "resumed.csv").read_text() == (tmp_path / "clean.csv").read_text()


def test_dask_workers_give_the_same_features(folder, spoofmap, tmp_path):
    from distributed import LocalCluster

    arguments = ["features", folder, "--bank", "gammatone:4", "--bank", "residual", "--out"]
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        spoofmap(*arguments, tmp_path / "dask.csv", "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 10
    cache.shrink()
    spoofmap(*arguments, tmp_path / "local.csv")
    assert (tmp_path / "dask.csv").read_text() == (tmp_path / "local.csv").read_text()


def test_pmf_banks_share_one_reading_of_train_and_count_what_they_would_alone(folder, reads):
    corpus, specs = open_corpus(folder), [SPEC, BankSpec("clock", 9), BankSpec("mel", 3, normalise_level=False)]
    together = fit_banks(corpus, specs, Work())
    assert sorted(reads) == sorted(corpus.clips.file[corpus.clips.split == "train"])
    for spec in specs:
        cache.shrink()
        assert fit_banks(corpus, [spec], Work())[spec].fingerprint() == together[spec].fingerprint()
    partly_known = fit_banks(corpus, specs, Work())
    assert [each.fingerprint() for each in partly_known.values()] == [each.fingerprint() for each in together.values()]
