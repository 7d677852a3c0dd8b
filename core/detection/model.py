"""A map, a classifier and a threshold, fitted for one gender or for all."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from spoofmap.core.corpus import BONAFIDE, POOLED
from spoofmap.core.detection.settings import SCALINGS, Settings
from spoofmap.core.diffusion.fitting import fit_nystrom
from spoofmap.core.diffusion.nystrom import Nystrom
from spoofmap.core.features import Features, Key
from spoofmap.core.features.extraction import Values
from spoofmap.core.features.sampling import require_both_classes, sample_classes
from spoofmap.core.learn.classifiers import Classifier, Linear, fit_calibration
from spoofmap.core.learn.normalisation import NORMALISATIONS, Normaliser, fit_identity, fit_mean_variance
from spoofmap.core.metrics.eer import eer_threshold
from spoofmap.core.support import Floats, Ints, Mask, saved

MAP_CLIPS_PER_CLASS = 1000
_MOST_MAP_CLIPS = 8000
_BLOCK_CLIPS = 16_000


@saved("Map")
@dataclass(frozen=True, eq=False)
class FittedMap:
    """From whole banks to scaled features and diffusion coordinates."""

    settings: Settings
    gender: str
    """`female`, `male` or `pooled`."""
    scaler: Normaliser
    nystrom: Nystrom

    def features(self, values: Values, rows: Ints) -> Floats:
        return self.scaler.apply(select(values, self.settings.feature_columns, self.gender, rows))

    def place(self, values: Values, rows: Ints) -> Floats:
        return in_blocks(lambda some: self.nystrom.place(self.features(values, some)), rows)

    def classifier_input(self, values: Values, rows: Ints, place: Callable[[Ints], Floats]) -> Floats:
        if listeners := self.settings.scorer.listeners:
            return np.hstack([values[name][rows, 0, :1] for name in listeners])
        return place(rows) if self.settings.scores_the_map else self.features(values, rows)


@saved("Model")
@dataclass(frozen=True, eq=False)
class GenderModel:
    map: FittedMap
    input_scaler: Normaliser
    classifier: Classifier
    calibration: Linear
    threshold: float
    """Scores above it mean bona fide."""
    tuned_on: str
    """The split that set the calibration and threshold: the first of dev, train and eval to have both classes."""
    odds_per_unit: float = 1.0
    """From differences of score to log odds, for scores that are left uncalibrated."""

    def score(self, inputs: Floats) -> Floats:
        """Scores for rows of `FittedMap.classifier_input`."""
        return self.calibration(self.classifier(self.input_scaler.apply(inputs.astype(np.float64)))[:, None])


def in_blocks(function: Callable[[Ints], Floats], rows: Ints) -> Floats:
    """Copies of wide features for a whole corpus would take gigabytes."""
    return np.concatenate([function(some) for some in np.array_split(rows, 1 + len(rows) // _BLOCK_CLIPS)])


def select(values: Values, columns: Mapping[Key, list[int]], gender: str, rows: Ints) -> Floats:
    plane = 0 if gender == POOLED else -1
    # Only the span of the chosen columns is read: the other layers of an encoder may be far larger, and on disk.
    spans = [(values[spec][rows, plane, chosen[0] : chosen[-1] + 1], chosen) for spec, chosen in columns.items()]
    return np.hstack(
        [span if span.shape[1] == len(chosen) else span[:, np.subtract(chosen, chosen[0])] for span, chosen in spans]
    )


def feature_table(features: Features, settings: Settings, rows: Ints, *, own_gender: bool) -> pd.DataFrame:
    """`path`, then the chosen features, unscaled: against each clip's own gender's class PMFs, or the pooled ones."""
    values = select(features.values, settings.feature_columns, "own" if own_gender else POOLED, rows)
    paths = features.corpus.clips.path.iloc[rows].reset_index(drop=True)
    return pd.concat([paths, pd.DataFrame(values, columns=settings.feature_names)], axis=1)


def fit_map(features: Features, settings: Settings, gender: str) -> FittedMap:
    clips, train = features.corpus.clips, features.rows(gender, "train")
    each = MAP_CLIPS_PER_CLASS
    if settings.scorer.verbatim and not len(train):
        # The scores owe nothing to this map, so it may learn from the very clips that it shows.
        train, each = features.rows(gender), min(each, _MOST_MAP_CLIPS // clips.attack.nunique())
    if not (settings.scorer.verbatim and len(train) > 1):
        require_both_classes(features.corpus, clips.label.iloc[train])
    fitted = train[sample_classes(clips[["attack"]].iloc[train], each=each, seed=settings.seed)]
    rows = select(features.values, settings.feature_columns, gender, fitted)
    scaler = NORMALISATIONS[SCALINGS[settings.scaling]](rows)
    nystrom = fit_nystrom(
        scaler.apply(rows),
        settings.coordinates,
        t=settings.t,
        epsilon_factor=settings.epsilon_factor,
        standardise=False,
        seed=settings.seed,
    )
    return FittedMap(settings, gender, scaler, nystrom)


def fit_model(features: Features, fitted_map: FittedMap, place: Callable[[Ints], Floats]) -> GenderModel:
    """The classifier on train; the calibration and threshold on dev. `place` gives clips' coordinates."""
    settings, gender = fitted_map.settings, fitted_map.gender
    is_bonafide = (features.corpus.clips.label == BONAFIDE).to_numpy()
    train = features.rows(gender, "train")
    inputs = fitted_map.classifier_input(features.values, train, place).astype(np.float64)
    # Coordinates are tiny and unequal, so they are standardised, which also cancels t.
    scaler = fit_mean_variance(inputs) if settings.scores_the_map else fit_identity(inputs)
    classifier = settings.scorer.fit(scaler.apply(inputs), is_bonafide[train], settings.seed)
    model = GenderModel(fitted_map, scaler, classifier, Linear(np.ones(1), 0.0), 0.0, "eval")
    # Only the user's own scores can get as far as eval: any other scorer has had both classes in train.
    for split in ("dev", "train", "eval"):
        rows = features.rows(gender, split)
        if len(np.unique(is_bonafide[rows])) < 2:
            continue
        scores = model.score(fitted_map.classifier_input(features.values, rows, place))
        scores, truth = scores[~np.isnan(scores)], is_bonafide[rows][~np.isnan(scores)]
        if len(np.unique(truth)) == 2:
            return _tuned(replace(model, tuned_on=split), scores, truth)
    return model


def _tuned(model: GenderModel, scores: Floats, truth: Mask) -> GenderModel:
    settings = model.map.settings
    # Such a scorer was calibrated on harder examples than dev's own clips; again, and it would be overconfident.
    if not settings.scorer.calibrated and settings.gives_odds:
        model = replace(model, calibration=fit_calibration(scores, truth))
        scores = model.calibration(scores[:, None])
    elif not settings.scorer.calibrated:
        model = replace(model, odds_per_unit=float(fit_calibration(scores, truth).weights[0]))
    return replace(model, threshold=_threshold(scores[truth], scores[~truth], settings.gives_odds))


def _threshold(bonafide: Floats, spoof: Floats, calibrated: bool) -> float:
    """The EER threshold. If the classes leave a gap around even odds, any point in it is one, and 0 is the natural."""
    return 0.0 if calibrated and spoof.max() <= 0 < bonafide.min() else eer_threshold(bonafide, spoof)
