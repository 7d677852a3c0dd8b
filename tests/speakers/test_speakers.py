import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from spoofmap.core import audio
from spoofmap.core.audio import telephone
from spoofmap.core.corpus import open_corpus, open_speech
from spoofmap.core.detection import Evaluation
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.speakers import booth, paper, tandem
from spoofmap.core.speakers.experiment import Experiment, Result, run_experiment
from spoofmap.core.speakers.line_histograms import histograms, versions
from spoofmap.core.speakers.lists import plan_from_lists
from spoofmap.core.speakers.protocol import plan_trials
from spoofmap.core.speakers.supervector import train_for
from spoofmap.core.speakers.svm import KERNELS, SpeakerSvm, SvmSettings, clean_reference, fit_machine
from spoofmap.core.speakers.trial_scores import TrialScores
from spoofmap.core.speakers.tuning import stored_settings, tune
from spoofmap.core.work import Work


@pytest.fixture(scope="module")
def clips():
    """Eight recordings of each of nine of the demo's voices."""
    every = open_speech().clips.query("not speaker.str.startswith('tux')")
    return every.groupby("speaker").head(8).assign(path=every.file)[["path", "speaker", "gender"]]


@pytest.fixture(scope="module")
def manifest(clips, tmp_path_factory):
    file = tmp_path_factory.mktemp("speech") / "manifest.csv"
    clips.to_csv(file, index=False)
    return file


@pytest.fixture(scope="module")
def plan(manifest):
    return plan_trials(open_speech(manifest))


def speech_of(clips, folder):
    clips.to_csv(folder / "manifest.csv", index=False)
    return open_speech(folder)


def test_sixty_speakers_give_the_documented_trials(shared):
    plan = plan_trials(open_speech(shared / "data" / "speech"))
    assert plan.speakers() == {"trial": 24, "tuning": 12, "background": 24}
    assert plan.trial_counts() == {name: {"target": 240, "impostor": 2640} for name in ("matched", "mismatched")}
    groups = [{(x.speaker, x.gender) for x in group} for group in (plan.trial.enrolments, plan.tuning.enrolments)]
    groups.append({(call.speaker, call.gender) for call in plan.trial.background})
    assert len(set.union(*groups)) == 60
    assert [sum(gender == "male" for _, gender in group) for group in groups] == [12, 6, 12]

    enrolments = {enrolment.speaker: enrolment for enrolment in plan.trial.enrolments}
    enrolled = {call.file for enrolment in enrolments.values() for call in enrolment.calls}
    assert len(enrolled) == 240
    for trial in plan.trial.trials:
        assert trial.call.gender == enrolments[trial.claimed].gender
        assert trial.call.file not in enrolled
        assert trial.call.handset == {"matched": "electret", "mismatched": "carbon"}[trial.condition]
    assert len({(call.handset, call.seed) for call in plan.trial.calls}) == len(plan.trial.calls)


def test_the_order_of_a_manifest_changes_no_trial(plan, clips, tmp_path):
    assert plan_trials(speech_of(clips[::-1], tmp_path)).trial == plan.trial


def test_unusable_and_copied_recordings_are_left_out_with_a_note(plan, clips, tmp_path):
    (tmp_path / "a.wav").write_bytes(audio.to_wav(np.zeros(16000)))
    shutil.copy(clips.path.iloc[0], tmp_path / "b.flac")
    extra = clips.head(3).assign(path=["a.wav", "b.flac", "c.wav"])
    other = plan_trials(speech_of(pd.concat([clips, extra]).assign(label="real"), tmp_path))
    assert other.trial == plan.trial
    assert "3 of 75" in other.notes[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda clips: clips.drop(columns="speaker"), "who speaks"),
        (lambda clips: clips.groupby("speaker").head(1), "too few speakers"),
        (lambda clips: clips[clips.speaker.isin(["carlo", "nsh", "june"])], "background needs"),
    ],
)
def test_speech_that_gives_no_trials_is_refused(clips, tmp_path, change, message):
    with pytest.raises(SpoofmapError, match=message):
        plan_trials(speech_of(change(clips), tmp_path))


def test_a_handset_column_turns_the_simulation_off(clips, tmp_path, monkeypatch):
    monkeypatch.delattr(telephone, "call")
    handsets = np.resize(["Carbon", "electret", "ELECTRET ", "electret"], len(clips))
    plan = plan_trials(speech_of(clips.sort_values("speaker").assign(handset=handsets), tmp_path))
    assert {(t.condition, t.call.handset) for t in plan.trial.trials} == {
        ("matched", "electret"),
        ("mismatched", "carbon"),
    }
    assert (run_experiment(plan, [("heq", "rbf")]).table.filter(like="_eer") < 45).all(axis=None)


@pytest.mark.parametrize("kernel", KERNELS)
def test_scores_are_scikit_learns_mean_decision_values(kernel):
    random = np.random.default_rng(0)
    own, others, *tests = (
        random.normal(m, 0.35, (n, 17)).astype("f") for m, n in ((0.1, 200), (0, 300), (0.1, 9), (0, 70))
    )
    settings = stored_settings("heq", kernel)
    machine = fit_machine([own], others, settings)
    scores = SpeakerSvm.of(machine, settings).score(tests)
    np.testing.assert_allclose(scores, [machine.decision_function(test).mean() for test in tests], atol=1e-4)
    assert scores[0] > scores[1]


def test_tuning_climbs_to_the_lowest_error():
    def run(settings):
        error = abs(np.log(settings.cost / 10)) + abs(settings.shape - 1.4)
        return SimpleNamespace(eers=lambda protocol: {"matched": error, "mismatched": np.nan})

    trials = SimpleNamespace(protocol=None, run=run)
    assert tune(trials, SvmSettings("heq", "rbf", 0.1, 0.5)) == SvmSettings("heq", "rbf", 10, 1.4)


def test_the_command_runs_the_papers_systems_and_ours(spoofmap, manifest, tmp_path):
    document = json.loads(spoofmap("speakers", manifest, "--json", "--scores", tmp_path / "scores.csv").stdout)
    results = {(row["backend"], row["normalization"]): row for row in document["results"]}
    assert list(results) == [*(("svm", name) for name in ("none", "cmn", "mvn", "heq")), ("supervector", "nap")]
    for row in results.values():
        assert row["matched_low"] <= row["matched_eer"] <= row["matched_high"]
        assert max(row["matched_eer"], row["mismatched_eer"]) < 45
    assert results["svm", "cmn"]["matched_eer"] == results["svm", "mvn"]["matched_eer"]
    counted = sum(sum(counts.values()) for counts in document["trials"].values())
    assert len(pd.read_csv(tmp_path / "scores.csv")) == counted
    assert "no speakers to tune on" in spoofmap("speakers", manifest, "--tune", status=2).stderr


def test_findings_tell_agreement_from_disagreement_and_noise(plan):
    perfect = plan.trial.table.target.to_numpy(float)
    outcomes = {
        "none": TrialScores(-perfect, 1, 1000, 10),
        "cmn": TrialScores(perfect, 1, 1000, 10),
        "heq": TrialScores(perfect, 1, 200, 11),
    }
    results = tuple(Result(stored_settings(name), outcome) for name, outcome in outcomes.items())
    assert paper.findings(Experiment(plan, results, False)).set_index("claim").verdict.to_dict() == {
        "CMN hurts when handsets match": "disagrees",
        "CMN helps when handsets differ": "agrees",
        "HEQ helps when handsets differ": "agrees",
        "HEQ beats CMN when handsets differ": "within noise",
        "HEQ costs nothing when handsets match": "agrees",
        "HEQ greatly cuts support vectors": "agrees",
        "HEQ greatly cuts training time": "disagrees",
    }


def test_each_normalisation_brings_the_histograms_closer(plan):
    heard = versions(plan.trial.enrolments[0], seed=1)
    panels = histograms(heard["clean"], heard["carbon"], 2, clean_reference(plan.trial))
    assert panels["none"].overlap < panels["cmn"].overlap < panels["heq"].overlap
    assert panels["heq"].overlap > 0.97


@pytest.fixture
def lists(manifest, tmp_path):
    """Plans trials from the text of two lists, in which {carlo[0]} stands for the id of carlo's first recording."""
    speech = open_speech(manifest)
    ids = speech.clips.groupby("speaker").id.agg(list).to_dict()

    def plan(enrolment=ENROLMENT, trials=TRIALS, encoding="utf-8"):
        (tmp_path / "trn.txt").write_text(enrolment.format(**ids), encoding=encoding)
        (tmp_path / "trl.txt").write_text(trials.format(**ids), encoding=encoding)
        return plan_from_lists(speech, [tmp_path / "trn.txt"], [tmp_path / "trl.txt"])

    return plan


ENROLMENT = "carlo {carlo[0]},{carlo[1]}\nnsh {nsh[0]},{nsh[1]},{nsh[2]}\n"
TRIALS = (
    "carlo {carlo[5]} bonafide target\nnsh {nsh[5]} bonafide target\ncarlo {nsh[5]} bonafide nontarget\n"
    "nsh {june[0]} bonafide nontarget\nnsh absent A07 spoof\n"
)


def test_lists_give_their_trials_and_leave_the_rest_as_background(lists):
    plan = lists()
    assert plan.trial.table[["claimed", "caller", "target"]].to_numpy().tolist() == [
        ["carlo", "carlo", True],
        ["nsh", "nsh", True],
        ["carlo", "nsh", False],
    ]
    assert [len(enrolment.calls) for enrolment in plan.trial.enrolments] == [2, 3]
    assert not {call.speaker for call in plan.trial.background} & {"carlo", "nsh", "june"}
    row = run_experiment(plan, []).table.iloc[0]
    assert row.matched_eer == 0
    assert np.isnan(row.mismatched_eer)


def test_lists_read_the_same_as_people_save_them(lists):
    enrolment = "Speaker\tFiles\r\n\r\n" + ENROLMENT.replace(" ", "\t").replace(",", ", ")
    trials = "My trials\n\n" + TRIALS.replace(" ", ";").replace("nontarget", "Non-Target")
    assert lists(enrolment, trials, "utf-16").trial == lists().trial


@pytest.mark.parametrize(
    ("enrolment", "trials", "message"),
    [
        (ENROLMENT + "june gone\n", TRIALS, r"trn.txt, line 3: .* no recording called 'gone'"),
        ("", TRIALS, "trn.txt names no recording"),
        (ENROLMENT, TRIALS + "june {june[1]} bonafide target", "line 6: the speaker 'june' is in no enrolment"),
        (ENROLMENT, TRIALS + "nsh {nsh[0]} bonafide target", "line 6: .* also enrols"),
        (ENROLMENT, TRIALS + "nsh {nsh[6]} bonafide maybe", "line 6: 'maybe' is not target"),
        (ENROLMENT, "nsh {nsh[6]} bonafide target", "needs target trials, and nontarget"),
    ],
)
def test_faulty_lists_are_refused_by_line(lists, enrolment, trials, message):
    with pytest.raises(SpoofmapError, match=message):
        lists(enrolment, trials)


def test_the_booth_knows_a_voice_from_one_recording_and_stores_nothing(plan, empty_cache):
    ready = booth.Booth.of(plan, Work())
    stored = sorted(empty_cache.rglob("*"))
    files = open_speech().clips.groupby("speaker").file.agg(list)
    voice = ready.enrol([booth.joined(files["carlo"][10:20])])
    same, other = (ready.verify(voice, booth.joined(files[name][20:23])) for name in ("carlo", "june"))
    assert same.score > max(other.score, ready.reject_below)
    assert other.verdict == booth.DIFFERENT
    assert np.isfinite(ready.verify(ready.enrol([np.eye(1, 8000, dtype="f")[0]]), np.eye(1, 8000, 9)[0]).score)
    assert sorted(empty_cache.rglob("*")) == stored
    with pytest.raises(SpoofmapError, match="5 minutes"):
        ready.enrol([np.ones(16000 * 151)] * 2)


def test_speech_that_is_like_the_backgrounds_counts_for_less(plan):
    verifier, background = train_for(plan.trial, Work()), plan.trial.background
    assert len(verifier.rivals) == 3 * len({call.speaker for call in background})
    known, new = (
        [verifier.embed(call.hear()).commonness for call in calls]
        for calls in (background, plan.trial.enrolments[0].calls)
    )
    assert min(known) > max(new)


def test_a_detector_in_front_stops_only_what_it_detects():
    corpus = open_corpus()
    kept = corpus.clips[corpus.clips.label == "bonafide"].groupby("speaker").head(12).source
    corpus = replace(corpus, clips=corpus.clips[corpus.clips.source.isin(kept)].reset_index(drop=True))
    scores = corpus.clips.attack.isin(["bonafide", "griffin-lim"]).to_numpy(float)
    result = tandem.run_tandem(Evaluation(corpus, scores, np.full(len(scores), 0.5), {}, frozenset()))

    table = result.table.set_index("attack")
    assert set(table.index[table.kind == tandem.STOCK]) == {"espeak", "flite", "kokoro", "piper"}
    assert table.verifier_alone["world-copy"] > 50 > table.verifier_alone["another person"]
    assert table.with_detector["world-copy"] == 0
    assert table.with_detector["griffin-lim"] == table.verifier_alone["griffin-lim"] > 50
    imitations = table.trials[table.kind == tandem.IMITATING]
    assert result.min_tdcf_2019 == pytest.approx(imitations["griffin-lim"] / imitations.sum())

    protocol, sources = tandem.spoofing_protocol(corpus, corpus.clips), corpus.clips.set_index("file").source
    enrolled = {sources[call.file] for enrolment in protocol.enrolments for call in enrolment.calls}
    assert not enrolled & {sources[trial.call.file] for trial in protocol.trials}
