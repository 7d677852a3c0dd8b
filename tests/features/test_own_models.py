import json
import shlex
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import spoofmap as api
from spoofmap.core import audio
from spoofmap.core.corpus import open_corpus
from spoofmap.core.detection import Study, Upload, Wishes, bring, from_options, load, to_bytes, to_options, using
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.insight import audit_detector, explain
from spoofmap.core.metrics.eer import eer
from spoofmap.core.work import Work
from spoofmap.pages.runtime import given as by_operator


@pytest.fixture
def silent(tmp_path):
    """The demo's labels without its audio, and numbers in which the first tells the classes apart."""
    clips = open_corpus().clips
    clips[["path", "label", "attack", "speaker", "gender", "split"]].to_csv(tmp_path / "manifest.csv", index=False)
    numbers = np.random.default_rng(0).normal(size=(len(clips), 6)).round(3).astype(np.float32)
    numbers[:, 0] += 3 * (clips.label == "bonafide").to_numpy()
    return open_corpus(tmp_path), numbers


WRITERS = {
    "e.csv": lambda table, file: table.to_csv(file),
    "excel.csv": lambda table, file: table.to_csv(file, sep=";", decimal=",", index=False, encoding="utf-16"),
    "titled.tsv": lambda table, file: file.write_text(
        "My embeddings\n\n" + table.to_csv(sep="\t", index=False) + "\t\t\n"
    ),
    "padded.csv": lambda table, file: file.write_text(table.to_csv(index=False).replace("\n", ",\n")),
    "labelled.csv": lambda table, file: table.assign(Label=1, model="x").to_csv(file, index=False),
    "e.parquet": lambda table, file: table.to_parquet(file),
    "lists.parquet": lambda table, file: table[["ID"]].assign(e=list(table.iloc[:, 1:].to_numpy())).to_parquet(file),
    "e.npz": lambda table, file: np.savez(
        file, path=("x/" + table.ID + ".wav").to_numpy(str), e=table.iloc[:, 1:].to_numpy()
    ),
    "each.npz": lambda table, file: np.savez(file, **dict(zip(table.ID, table.iloc[:, 1:].to_numpy(), strict=True))),
    "e.npy": lambda table, file: np.save(file, table.sort_index().iloc[:, 1:].to_numpy()),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_kind_of_table_is_joined_to_the_right_clips(silent, tmp_path, name):
    corpus, numbers = silent
    table = pd.concat([corpus.clips.id.rename("ID"), pd.DataFrame(numbers).add_prefix("e")], axis=1).sample(
        frac=1, random_state=0
    )
    WRITERS[name](table, tmp_path / name)
    for given in (tmp_path / name, Upload(name, (tmp_path / name).read_bytes())):
        [bank] = bring(Wishes(given), corpus).banks
        assert bank.look_up(corpus.clips.id.tolist())[:, 0] == pytest.approx(numbers)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda file, ids: np.save(file, np.ones((3, 2))), "3 rows and no names"),
        (lambda file, ids: np.save(file, np.ones((len(ids), 2, 2))), "shaped"),
        (lambda file, ids: np.savez(file, id=np.array(ids, object), e=np.ones((len(ids), 2))), "Python objects"),
        (lambda file, ids: file.write(f"id,a\n{ids[0]},1\n{ids[0]},2\n".encode()), "several rows"),
        (lambda file, ids: file.write(f"id,a\n{ids[0]},1\n{ids[1]},\n{ids[2]},2\n".encode()), "line 3"),
        (lambda file, ids: file.write(f"id,a\n{ids[0]},1\n{ids[1]},inf\n".encode()), "infinite"),
        (lambda file, ids: file.write(f"id,a\n{ids[0]},1\n{ids[1]},x\n{ids[2]},2\n".encode()), "not a number"),
        (lambda file, ids: file.write(b"id,a\nnobody,1\n"), "No clip in"),
        (lambda file, ids: file.write(b"a,b\n1,2\n"), "path or id"),
        (lambda file, ids: None, "empty"),
    ],
)
def test_a_faulty_table_is_refused_by_name_and_cause(silent, tmp_path, write, cause):
    with (tmp_path / "mine").open("wb") as file:
        write(file, silent[0].clips.id.tolist())
    with pytest.raises(SpoofmapError, match=f"mine.*{cause}|{cause}.*mine"):
        bring(Wishes(tmp_path / "mine"), silent[0])


def test_embeddings_need_no_audio_and_report_what_did_not_match(silent, tmp_path, spoofmap):
    corpus, numbers = silent
    ids = corpus.clips.id.mask(corpus.clips.index == 3, "stray")
    np.savez(file := tmp_path / "e.npz", id=ids.to_numpy(str), e=numbers)
    brought = bring(Wishes(file), corpus)
    assert ["stray" in brought.notes[0], corpus.clips.id[3] in brought.notes[1]] == [True, True]
    study = Study(corpus, using(brought, assignments=["classifier=svm"]), split="eval")
    assert from_options(*to_options(study.settings), brought) == study.settings
    result = study.evaluate(study.extract(Work()))
    printed = json.loads(spoofmap(*shlex.split(study.command("evaluate", "--json"))[1:]).stdout)
    assert (printed["left_out"], printed["eer"]["eval"]) == (1, result.breakdown(None, "eval").eer[0])
    assert printed["eer"]["eval"] < 12
    with pytest.raises(SpoofmapError, match="cannot take new audio"):
        study.settings.require_audio()


@pytest.mark.parametrize("splits", ["all", "eval only", "none"])
def test_beside_a_systems_scores_the_error_rate_is_that_systems(silent, tmp_path, splits):
    corpus, numbers = silent
    keep = corpus.clips.split == "eval" if splits == "eval only" else corpus.clips.index >= 0
    frame = corpus.clips[keep].drop(columns=["split"] if splits == "none" else [])
    scored = frame if splits == "none" else frame[frame.split == "eval"]
    scores = pd.Series(-numbers[scored.index, 1] - (scored.label == "bonafide"), scored.index)
    (tmp_path / "s.txt").write_text("".join(f"{name} {score}\n" for name, score in zip(scored.id, scores, strict=True)))
    result = api.evaluate(frame, embeddings=numbers[frame.index], scores=tmp_path / "s.txt", higher_is_spoof=True)
    assert result.eer == pytest.approx(100 * eer(-scores[scored.label == "bonafide"], -scores[scored.label == "spoof"]))
    assert result.frame("eval").score.tolist() == pytest.approx((-scores).tolist())
    assert len(result.frame()) == len(frame)


def test_without_train_clips_or_scores_a_probe_never_sees_the_speaker_that_it_scores(silent):
    clips = silent[0].clips.query("split == 'eval'")
    with pytest.warns(UserWarning, match="other speakers"):
        assert api.evaluate(clips, embeddings=silent[1][clips.index]).eer < 12
    # Numbers that tell the classes apart only within a speaker.
    own = pd.get_dummies(clips.speaker).to_numpy() * np.where(clips.label == "bonafide", 1, -1)[:, None]
    with pytest.warns(UserWarning):
        assert api.evaluate(clips, embeddings=own + silent[1][clips.index, 1:2] / 100).eer > 30


@pytest.fixture
def write_plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(body):
        sys.modules.pop("mine", None)
        (tmp_path / "mine.py").write_text(
            f"import numpy as np\ncalls = []\ndef f(x):\n    calls.append(1)\n    {body}\n"
        )
        return "mine:f"

    yield write
    sys.modules.pop("mine", None)


def test_a_servers_plugin_serves_other_corpora_although_its_scores_do_not(small_corpus, write_plugin, monkeypatch):
    wishes = Wishes(scores="scores.txt", higher_is_spoof=True, plugin=write_plugin("return x[:3]"))
    monkeypatch.setattr(by_operator, "_WISHES", wishes)
    brought = by_operator.brought(replace(small_corpus))
    assert ([bank.name for bank in brought.banks], brought.system) == (["plugin"], None)


def test_a_plugin_is_cached_by_its_source_and_version(small_corpus, write_plugin):
    def calls(body):
        api.evaluate(small_corpus, plugin=write_plugin(body))
        return len(sys.modules["mine"].calls) - 1

    body = "return [x.std(), np.abs(np.diff(x)).mean()]"
    every = len(small_corpus.clips)
    assert [calls(body), calls(body), calls(body + " # new"), calls(body + "\nf.version = 2")] == [
        every,
        0,
        every,
        every,
    ]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return 1 / 0", "ZeroDivisionError"),
        ("return np.ones(2 + int(x[9999] > 0))", "as many for every clip"),
        ("return 'real'", "must give"),
        ("return None", "must give"),
        ("def", "SyntaxError"),
    ],
)
def test_a_faulty_plugin_is_named_with_its_cause(small_corpus, write_plugin, body, cause):
    with pytest.raises(SpoofmapError, match=f"mine:f.*{cause}"):
        api.evaluate(small_corpus, plugin=write_plugin(body))


def test_a_plugins_scores_get_the_timeline_and_the_audit_and_its_detector_imports_nothing(
    small_corpus, write_plugin, tmp_path
):
    """Its spoofs are marked by an offset, and it gives probabilities, whose small range must not hide a span."""
    frame = small_corpus.clips.assign(
        audio=lambda clips: [audio.load(clip.file) + 0.1 * (clip.label == "spoof") for clip in clips.itertuples()]
    )
    corpus, name = api.open_corpus(frame, rate=audio.RATE), write_plugin("return 1 - min(10 * abs(x.mean()), 1)")
    result, detector = api.evaluate(corpus, plugin=name), api.train(corpus, plugin=name)
    assert (result.eer, result.scores[0]) == (0, pytest.approx(1 - min(10 * abs(frame.audio[0].mean()), 1), abs=1e-6))
    real = np.concatenate(frame.audio[frame.label == "bonafide"].tolist())[: 40 * audio.RATE]
    real[12 * audio.RATE : 18 * audio.RATE] += 0.1
    [span] = detector.judge(real).spans
    assert (span.start, span.end) == pytest.approx((12, 18), abs=1.5)
    few = replace(corpus, clips=corpus.clips.groupby(["split", "label"]).head(2).reset_index(drop=True))
    assert audit_detector(few, detector, "eval", Work(), None).eer.iloc[0] == 0

    (tmp_path / "d").write_bytes(to_bytes(detector))
    del sys.modules["mine"]
    with pytest.raises(SpoofmapError, match="--plugin mine:f"):
        load(tmp_path / "d")
    assert "mine" not in sys.modules
    assert api.load(tmp_path / "d", plugin=name).judge(real).spans == (span,)
    with pytest.raises(SpoofmapError, match="not the same"):
        api.load(tmp_path / "d", plugin=write_plugin("return 5"))


def test_a_clip_that_a_plugin_gives_no_number_for_is_left_out_and_the_rest_explained(small_corpus):
    first = audio.load(small_corpus.clips.file[0])

    def features(samples, rate):
        return {"features": [np.nan if np.array_equal(samples, first) else samples.std(), rate * samples[99]]}

    with pytest.warns(UserWarning, match="1 of .* left out.*NaN"):
        result = api.evaluate(small_corpus, plugin=features)
    [reason] = explain(result.applied[0], 1, first).reasons
    assert set(reason.curves) == {"this clip", "bonafide", "spoof"}
