"""Tables and results as Plotly figures, HTML and sentences, for pages and reports alike."""

from spoofmap.core.figures import captions, tables, tour
from spoofmap.core.figures.det import det_by
from spoofmap.core.figures.map import Marker, column_colours, flag, map_figure, screening_figure
from spoofmap.core.figures.report import report_page, screening_page
from spoofmap.core.figures.signals import clip_figure, curves_figure, response_figure
from spoofmap.core.figures.speakers import acceptance_figure, histogram_figure, verification_det
from spoofmap.core.figures.style import ACCENT, CONFIG, ON_DARK, class_name, colours, verdict_name
from spoofmap.core.figures.summaries import heat_map, shortcut_figure, spectrum_figure
from spoofmap.core.figures.timeline import ROW_HEIGHT, timeline_figure
from spoofmap.core.support.delimited import features_csv, to_csv

__all__ = [
    "ACCENT", "CONFIG", "ON_DARK", "ROW_HEIGHT", "Marker", "acceptance_figure", "captions", "class_name", "clip_figure",
    "colours", "column_colours", "curves_figure", "det_by", "features_csv", "flag", "heat_map", "histogram_figure",
    "map_figure", "report_page", "response_figure", "screening_figure", "screening_page", "shortcut_figure",
    "spectrum_figure", "tables", "timeline_figure", "to_csv", "tour", "verdict_name", "verification_det",
]  # fmt: skip
