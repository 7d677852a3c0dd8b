import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spoofmap.core
from spoofmap.core.corpus import open_corpus
from spoofmap.core.detection import Study, preset
from spoofmap.core.features import BANKS
from spoofmap.core.figures import captions, map_figure, tables
from spoofmap.core.figures.framing import frame
from spoofmap.core.insight import attack_distances
from spoofmap.core.support import counted
from spoofmap.core.work import Work
from spoofmap.pages.widgets.page import in_controls


def mapped(demo, name, gender="pooled"):
    study = Study(open_corpus(demo), preset(name), gender, "eval")
    return study.mapped(study.analyse(study.extract(Work())))


@given(
    st.integers(1, 50), st.lists(st.sampled_from([0, 1e-9, 1e-3, 1, 1e3]), min_size=3, max_size=3), st.integers(0, 99)
)
def test_any_cloud_is_in_frame_at_one_scale(count, spreads, seed):
    points = np.random.default_rng(seed).standard_cauchy((count, 3)) * spreads + 5
    box = frame(points)
    scales = box.sides / np.ptp(box.ranges, axis=1)
    assert scales == pytest.approx(np.full(3, scales[0]))
    for shape, camera in box.cameras:
        eye, centre = (np.array(list(camera[name].values())) for name in ("eye", "center"))
        back = (eye - centre) / np.linalg.norm(eye - centre)
        right = np.cross([0, 0, 1], back) / np.linalg.norm(np.cross([0, 0, 1], back))
        seen = ((points - box.ranges.mean(axis=1)) * scales - eye) @ np.array([right, np.cross(back, right), -back]).T
        assert (np.abs(seen[:, :2]) < seen[:, 2:] * np.tan(np.pi / 8) * [shape, 1]).all()


def test_the_first_screen_has_four_clusters_and_no_alarm():
    shown = mapped("demo:studio", "paper-reduced", "female")
    distances = attack_distances(SimpleNamespace(**vars(shown), coordinates=shown.coordinates[:, :3]))
    apart = ["bonafide"]
    for name in distances.index[1:]:
        apart += [name] if distances[name][apart].min() > 2 else []
    assert len(apart) - 1 >= 4
    assert captions.alarms(shown) == []


def test_only_a_crowd_in_three_dimensions_is_drawn_in_squares(monkeypatch):
    def symbols(**view):
        return {trace.marker.symbol for trace in map_figure(shown, **view).data}

    shown = mapped("demo:studio", "paper-reduced")
    assert symbols() == symbols(highlight=["flite"]) == {"diamond", "circle"}
    monkeypatch.setattr(type(shown), "drawn", lambda self: np.arange(10_000) % len(self.clips))
    assert symbols() == {"diamond", "square"}
    assert symbols(axes=(0, 1)) == {"diamond", "circle"}


def test_neural_attacks_lie_apart_from_real_speech_on_the_default_map():
    shown = mapped("demo:voices", "robust")
    points, attacks = shown.coordinates[:, :3], shown.clips.attack.to_numpy()
    radii = np.linalg.norm(points - np.median(points[attacks == "bonafide"], axis=0), axis=1)
    outside = radii > np.percentile(radii[attacks == "bonafide"], 95)
    assert min(outside[attacks == name].mean() for name in ("kokoro", "piper")) > 0.85
    assert captions.alarms(shown) == []


def test_clips_far_from_the_map_with_one_score_are_reported():
    study = Study(open_corpus("demo:studio"), preset("paper-reduced"), "male", "eval")
    features = study.extract(Work())
    for values in features.values.values():
        values[features.rows("male", "eval")] = values.mean(axis=0) + 5 * values.std(axis=0)
    far, collapsed = captions.alarms(study.mapped(study.analyse(features)))
    assert (far.startswith("100% of these clips lie far"), "collapsed" in collapsed) == (True, True)


def test_labels_read_well():
    assert [label for bank in BANKS.values() for label in bank.channels(bank.size) if label.startswith("-")] == []
    assert (counted(1, "speaker"), counted(2000, "clip")) == ("1 speaker", "2,000 clips")


def test_any_cell_compiles_as_latex(compile_latex):
    cells = ["C = 1, σ = 0.7, λ = 2", "[a]*<b>|c", r"50% \input_{a} ~^#$&", "−1 × é", "1–2"]
    compile_latex(tables.to_latex(pd.DataFrame({"σ & more": cells, "eer": 1.0})).encode())


def test_no_message_that_reaches_a_page_names_an_option():
    """The rest of the core's messages are for commands alone."""
    core = Path(spoofmap.core.__file__).parent
    files = [file for part in ("corpus", "features", "insight", "speakers") for file in (core / part).rglob("*.py")]
    for file in [*files, core / "scores/join.py", core / "detection/evaluation.py"]:
        joined = re.sub(r'"\s+f?"', "", file.read_text())
        assert not re.search(r"[ (]--[a-z]|`spoofmap ", in_controls(joined)), file
