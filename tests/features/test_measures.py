import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from spoofmap.core.features.measures import MEASURES, compare


def test_measures_give_the_authors_matlab_values():
    expected = [0.047619, 0.10896, 0.11031, 0.1, 0.012079, 0.098083, 0.052325, 0.2]
    assert list(compare([0.2, 0.3, 0.5], [0.1, 0.4, 0.5]).values()) == pytest.approx(expected, rel=5e-5)


@pytest.mark.parametrize(("split", "hellinger", "mks"), [("train", 0.0900414, 0.2220478), ("eval", 0.1845568, 0.48242)])
def test_measures_give_the_published_corpus_values(shared, split, hellinger, mks):
    stem = f"{split}_data_ASVSpoof2019_pmf_probs"
    values = compare(*(np.load(shared / f"data/corpus-pmfs/{stem}_{kind}.npy") for kind in ("bonafide", "spoofed")))
    assert (values["hellinger"], values["mks"]) == pytest.approx((hellinger, mks), abs=1e-7)


def sparse_pmfs(seed):
    random = np.random.default_rng(seed)
    counts = random.integers(1, 50, (2, 400)) * (random.random((2, 400)) < random.uniform(0.1, 0.9, (2, 1)))
    return counts / counts.sum(axis=1, keepdims=True)


@given(st.integers(0, 10**6))
def test_closed_forms_agree_with_the_dense_reference(reference, seed):
    p, q = sparse_pmfs(seed)
    assert list(compare(p, q).values()) == pytest.approx(reference.measures(p, q), abs=2e-5)


@given(st.integers(0, 10**6))
@example(17328)
def test_measures_vanish_between_equals_and_all_but_kl_are_symmetric(seed):
    p, q = sparse_pmfs(seed)
    assert list(compare(p, p).values()) == pytest.approx([0] * 8, abs=1e-6)  # single precision
    forth, back = compare(p, q), compare(q, p)
    for name in set(MEASURES) - {"kl"}:
        assert forth[name] == pytest.approx(back[name], abs=2e-5)
    assert forth["mks"] == 2 * forth["intersection"]


def test_a_class_with_one_bin_against_a_clip_with_thousands_stays_finite():
    wide, narrow = np.r_[np.ones(30_000), np.zeros(35_536)], np.eye(1, 65_536, 7)[0]
    for values in (compare(wide, narrow), compare(narrow, wide)):
        assert all(np.isfinite(value) and value > 0 for value in values.values())
