"""From features to verdicts: settings and presets, training, evaluation and saved detectors."""

from spoofmap.core.detection.applied import AppliedModel
from spoofmap.core.detection.brought import NOTHING, Brought, Upload, Wishes, bring, bring_models
from spoofmap.core.detection.detector import Detector
from spoofmap.core.detection.doubts import Doubts
from spoofmap.core.detection.evaluation import TRAIN_FLATTERS, Evaluation
from spoofmap.core.detection.judgement import UNFAMILIAR, VERDICTS, Judgement, Span, clock_time
from spoofmap.core.detection.mapped import MAX_DRAWN, SCORED, MappedClips, PlacedClips, worst_mistakes
from spoofmap.core.detection.model import feature_table
from spoofmap.core.detection.options import from_options, to_options, using
from spoofmap.core.detection.presets import DEFAULT_PRESET, DESCRIPTIONS, PRESETS, preset, preset_name, suited_to
from spoofmap.core.detection.saving import demo_detector, load, save, to_bytes
from spoofmap.core.detection.scorers import scorers_for
from spoofmap.core.detection.scorers.own import OWN
from spoofmap.core.detection.scorers.scorer import THIS_CLIP, Why
from spoofmap.core.detection.screening import Screening
from spoofmap.core.detection.settings import CLASSIFIER_INPUTS, MAX_COORDINATES, SCALARS, SCALINGS, Selection, Settings
from spoofmap.core.detection.study import Study, default_split, evaluate, to_score, train
from spoofmap.core.detection.verdict_files import to_rttm
from spoofmap.core.detection.windows import sound_of

__all__ = [
    "CLASSIFIER_INPUTS", "DEFAULT_PRESET", "DESCRIPTIONS", "MAX_COORDINATES", "MAX_DRAWN", "NOTHING", "OWN", "PRESETS",
    "SCALARS", "SCALINGS", "SCORED", "THIS_CLIP", "TRAIN_FLATTERS", "UNFAMILIAR", "VERDICTS", "AppliedModel", "Brought",
    "Detector", "Doubts", "Evaluation", "Judgement", "MappedClips", "PlacedClips", "Screening", "Selection", "Settings",
    "Span", "Study", "Upload", "Why", "Wishes", "bring", "bring_models", "clock_time", "default_split", "demo_detector",
    "evaluate", "feature_table", "from_options", "load", "preset", "preset_name", "save", "scorers_for", "sound_of",
    "suited_to", "to_bytes", "to_options", "to_rttm", "to_score", "train", "using", "worst_mistakes",
]  # fmt: skip
