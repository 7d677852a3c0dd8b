"""Whether a property of the recordings gives their class away, in any split."""

import numpy as np
import pandas as pd

from spoofmap.core.audio.shortcuts import SHORTCUTS
from spoofmap.core.corpus import BONAFIDE, SPLITS
from spoofmap.core.learn.classifiers import fit_logistic
from spoofmap.core.learn.normalisation import fit_mean_variance
from spoofmap.core.metrics.eer import eer
from spoofmap.core.metrics.intervals import eer_interval
from spoofmap.core.support import LATE_IMPORT, Floats, Mask

SUSPICIOUS_EER = 40.0
"""A shortcut that does better than this, and better than chance could, says something about the class."""
TOGETHER = "all together"
MIN_CLIPS = 8
"""Of each class in a split. With fewer, even a perfect separation is too likely by chance."""
_CHANCE = 0.05 / (len(SPLITS) * (len(SHORTCUTS) + 1))
_FOLDS = 5


def is_large_enough(clips: pd.DataFrame) -> bool:
    real = int((clips.label == BONAFIDE).sum())
    return min(real, len(clips) - real) >= MIN_CLIPS


def find_shortcuts(clips: pd.DataFrame, values: Floats, split: str) -> tuple[pd.DataFrame, list[str]]:
    """`CorpusAudit.shortcuts`, and a sentence for each suspicious one. `values` has a column for each of SHORTCUTS.

    Which way each shortcut points is learnt on train, or on `split` if train lacks a class.
    """
    real = (clips.label == BONAFIDE).to_numpy()
    parts = {name: (clips.split == name).to_numpy() for name in SPLITS}
    parts = {name: part for name, part in parts.items() if len(np.unique(real[part])) == 2}
    train = parts.get("train", parts[split])
    scores = {
        name: column if eer(column[train & real], column[train & ~real]) <= 0.5 else -column
        for name, column in zip(SHORTCUTS, values.T, strict=True)
    }
    scores[TOGETHER] = _together(values, real, train)

    rows, findings = [], []
    for shortcut, column in scores.items():
        rates = {name: 100 * np.array(eer_interval(clips[part], column[part])[:3]) for name, part in parts.items()}
        found = [
            f"{min(rate[0], 100 - rate[0]):.1f}% EER on {name}{' (the other way round)' if rate[0] > 50 else ''}"
            for name, rate in rates.items()
            if _is_telling(clips[parts[name]], column[parts[name]], rate, either_way=shortcut != TOGETHER)
        ]
        if found:
            findings.append(f"Shortcut: {shortcut}, which gives {', '.join(found)} without listening to the voice.")
        others = {name: rate[0] for name, rate in rates.items() if name != split}
        tested = dict(zip(("eer", "low", "high"), rates[split], strict=True))
        rows.append({"shortcut": shortcut, **tested, **others, "suspicious": bool(found)})
    return pd.DataFrame(rows), findings


def _together(values: Floats, real: Mask, train: Mask) -> Floats:
    """A regression on all shortcuts. Each train clip is scored by one that was fitted without it."""
    scaled = fit_mean_variance(values[train]).apply(values)
    scores = np.array(fit_logistic(scaled[train], real[train])(scaled))
    if min(real[train].sum(), (~real[train]).sum()) < _FOLDS:
        return scores
    folds = np.full(len(real), -1)
    for rows in (train & real, train & ~real):
        folds[rows] = np.arange(rows.sum()) * _FOLDS // rows.sum()
    for fold in range(_FOLDS):
        rest = train & (folds != fold)
        scores[folds == fold] = fit_logistic(scaled[rest], real[rest])(scaled[folds == fold])
    return scores


def _is_telling(clips: pd.DataFrame, scores: Floats, interval: Floats, *, either_way: bool) -> bool:
    with LATE_IMPORT:
        from scipy.stats import mannwhitneyu

    rate, low, high = interval
    clear = (rate < SUSPICIOUS_EER and high < 50) or (either_way and rate > 100 - SUSPICIOUS_EER and low > 50)
    if not (clear and is_large_enough(clips)):
        return False
    # Resampling a few clips understates chance, and many shortcuts and splits are tried.
    real = (clips.label == BONAFIDE).to_numpy()
    return bool(mannwhitneyu(scores[real], scores[~real]).pvalue < _CHANCE)
