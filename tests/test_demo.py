from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

from spoofmap.core import audio
from spoofmap.core.audio.shortcuts import SHORTCUTS, measure
from spoofmap.core.corpus import open_corpus
from spoofmap.core.detection import Study, preset, train
from spoofmap.core.forge import ATTACKS
from spoofmap.core.metrics.eer import eer
from spoofmap.core.support.demo import DEMO_CORPUS
from spoofmap.core.work import Work

STUDIO = DEMO_CORPUS.parent / "studio"


@pytest.fixture(scope="module")
def clips():
    return pd.read_csv(DEMO_CORPUS / "manifest.csv", dtype=str)


@pytest.fixture(scope="module")
def recordings(clips):
    return [audio.load(DEMO_CORPUS / path) for path in clips.path]


def test_it_is_small_and_holds_only_what_the_manifest_lists(clips):
    files = list(DEMO_CORPUS.rglob("*.flac"))
    assert {file.relative_to(DEMO_CORPUS).as_posix() for file in files} == set(clips.path)
    assert len({file.stem for file in files}) == len(clips)
    assert sum(file.stat().st_size for file in files) < 45e6
    formats = {(info.frames, info.samplerate, info.subtype) for info in map(soundfile.info, files)}
    assert formats == {(2 * audio.RATE, audio.RATE, "PCM_16")}


def test_no_two_clips_are_the_same(recordings):
    assert len({samples.tobytes() for samples in recordings}) == len(recordings)


def test_speakers_keep_to_one_split_and_every_class_has_both_genders(clips):
    assert (clips.groupby("speaker").split.nunique() == 1).all()
    assert (clips.groupby(["split", "attack"]).gender.nunique() == 2).all()


def test_there_are_many_voices(clips):
    voices = clips.groupby("split").speaker.nunique()
    assert voices.sum() >= 16
    assert voices["dev"] >= 3
    assert voices["eval"] >= 5


@pytest.mark.parametrize("folder", [DEMO_CORPUS, STUDIO], ids=["voices", "studio"])
def test_unseen_attacks_are_held_back_for_eval(folder):
    clips = pd.read_csv(folder / "manifest.csv")
    seen = {name for name, attack in ATTACKS.items() if attack.seen}
    found = clips[clips.label == "spoof"].groupby("split").attack.agg(set)
    assert found["train"] == found["dev"] == seen
    assert found["eval"] == set(ATTACKS)


def test_no_shortcut_tells_the_classes_apart(clips, recordings):
    measured = pd.DataFrame(map(measure, recordings), columns=SHORTCUTS)
    for split, rows in clips.groupby("split"):
        real = (rows.label == "bonafide").to_numpy()
        for name, values in measured.loc[rows.index].items():
            either_way = [eer(sign * values[real].to_numpy(), sign * values[~real].to_numpy()) for sign in (1, -1)]
            assert np.min(either_way) >= 0.4, (split, name)


def test_every_speaker_is_credited(clips):
    readme = (DEMO_CORPUS.parent / "README.md").read_text(encoding="utf-8")
    assert [speaker for speaker in clips.speaker.unique() if f"`{speaker}`" not in readme] == []


def test_the_studio_is_small_peak_normalised_and_holds_only_what_its_manifest_lists():
    files = list(STUDIO.rglob("*.flac"))
    assert {file.relative_to(STUDIO).as_posix() for file in files} == set(pd.read_csv(STUDIO / "manifest.csv").path)
    assert sum(file.stat().st_size for file in STUDIO.rglob("*")) < 30e6
    recordings = [audio.load(file) for file in files]
    assert {float(np.abs(samples).max()) for samples in recordings} == {32767 / 32768}
    assert len({samples.tobytes() for samples in recordings}) == len(files)


def test_the_studio_has_one_voice_a_gender_split_by_recording(clips):
    studio = pd.read_csv(STUDIO / "manifest.csv")
    assert set(zip(studio.gender, studio.speaker, strict=True)) == {("female", "allison"), ("male", "nsh")}
    recording, in_voices = (table.source.str.rpartition("-")[0] for table in (studio, clips))
    assert (studio.groupby(recording).split.nunique() == 1).all()
    assert not set(recording) & set(in_voices)
    counts = studio.groupby(["split", "attack", "gender"]).size().unstack()
    assert (counts.loc[["train", "eval"]] >= 20).all(axis=None)
    assert (counts.loc["dev"] >= 8).all(axis=None)


@pytest.mark.parametrize("name", ["robust", "lfcc-gmm"])
def test_the_detector_that_training_hands_over_is_the_one_that_it_would_fit(name):
    study = Study(open_corpus("demo:studio"), preset(name))
    features = study.extract(Work())
    fitted, shipped = (each.evaluate(features) for each in (study, replace(study, detector=train(study.corpus, name))))
    assert shipped.scores == pytest.approx(fitted.scores, abs=0.01)
    assert shipped.thresholds == pytest.approx(fitted.thresholds, abs=0.01)
