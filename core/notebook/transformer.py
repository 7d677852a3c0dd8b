"""Any bank as a scikit-learn transformer."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from spoofmap.core import audio
from spoofmap.core.corpus import POOLED, Corpus
from spoofmap.core.detection import Wishes, bring, using
from spoofmap.core.detection.model import select
from spoofmap.core.errors import SpoofmapError
from spoofmap.core.features import Clip, bank_of, fit_banks
from spoofmap.core.features.outside.plugin import Function
from spoofmap.core.notebook.inputs import as_a_corpus, as_recording, recordings_in
from spoofmap.core.support import Floats
from spoofmap.core.work import Work

_NO_CLIPS = Corpus("", Path(), "", pd.DataFrame())


class BankTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Recordings to rows of features, in a pipeline or by itself.

    `X` is a list of paths or arrays, an array shaped (clips, samples), or a data frame with `path` or `audio`.

    Args:
        banks: One selection or several, as in `gammatone:10:1-5:chi,js`; by default, the encoder's or plugin's.
        rate: The sample rate of arrays, in Hz.
        encoder: A pretrained encoder, as `spoofmap.evaluate` takes it.
        plugin: A function from samples to features, likewise.
        bonafide_label: The value of `y` that means real speech, where labels are such as 0 and 1. The filter banks
            measure each clip against both classes, so they need `y`.
        seed: Of any random choice in fitting.

    Example:
        >>> from sklearn.linear_model import LogisticRegression
        >>> from sklearn.pipeline import make_pipeline
        >>> clips = spoofmap.open_corpus("demo:studio").clips[::20]
        >>> pipeline = make_pipeline(spoofmap.BankTransformer("mel:4"), LogisticRegression())
        >>> pipeline.fit(clips.file, clips.label)[0].transform(clips.file[:3]).shape
        (3, 32)
    """

    def __init__(
        self,
        banks: Sequence[str] | str = (),
        *,
        rate: int | None = None,
        encoder: str | None = None,
        plugin: str | Function | None = None,
        bonafide_label: object = None,
        seed: int = 0,
    ) -> None:
        self.banks = banks
        self.rate = rate
        self.encoder = encoder
        self.plugin = plugin
        self.bonafide_label = bonafide_label
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        brought = bring(Wishes(encoder=self.encoder, plugin=self.plugin))
        if not (self.banks or brought.banks):
            raise SpoofmapError("Name a bank, as in BankTransformer('gammatone'), or an encoder or a plugin.")
        self.settings_ = using(brought, None, [self.banks] if isinstance(self.banks, str) else self.banks)
        specs = list(map(self.settings_.spec, self.settings_.selections))
        corpus = self._corpus(X, y) if any(bank_of(spec).learns for spec in specs) else _NO_CLIPS
        self.readers_ = fit_banks(corpus, specs, Work(), self.seed)
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        chosen = self.settings_.channels

        def rows(recordings: Sequence[audio.Source | audio.Array]) -> Floats:
            clips = [Clip(audio.load_clip(each)) for each in recordings]
            values = {spec: reader.read_up_to(clips, chosen[spec]) for spec, reader in self.readers_.items()}
            return select(dict(values.items()), self.settings_.feature_columns, POOLED, np.arange(len(clips)))

        batches = Work().batches("", rows, self._recordings(X), largest=8)
        return np.vstack([np.empty((0, len(self.settings_.feature_names))), *(found for _, found in batches)])

    def get_feature_names_out(self, input_features: object = None) -> Any:
        check_is_fitted(self)
        return np.array(self.settings_.feature_names, object)

    def _recordings(self, X: Any) -> list[audio.Source | audio.Array]:
        return (
            recordings_in(X, self.rate)
            if isinstance(X, pd.DataFrame)
            else [as_recording(each, self.rate) for each in X]
        )

    def _corpus(self, X: Any, y: Any) -> Corpus:
        labels = X.get("label") if y is None and isinstance(X, pd.DataFrame) else y
        if labels is None:
            raise SpoofmapError("This bank learns from both classes, so `fit` needs the labels as y.")
        frame = pd.DataFrame({"audio": pd.Series(self._recordings(X), dtype=object), "label": list(labels)})
        return as_a_corpus(frame.assign(split="train"), self.bonafide_label)
