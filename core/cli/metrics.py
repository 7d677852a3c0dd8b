"""`spoofmap metrics`"""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from spoofmap.core.cli.options import BonafideLabel, Json
from spoofmap.core.cli.output import print_json, print_table, warn
from spoofmap.core.errors import SpoofmapError

if TYPE_CHECKING:
    import pandas as pd

    from spoofmap.core.scores.assess import Assessment
    from spoofmap.core.scores.sasv import SasvResult
    from spoofmap.core.scores.systems import Systems

_NO_VERIFIER = "The t-DCF needs a speaker verifier's scores: give --asv-scores, or ASVspoof 2019 or 2021 as --key."


def metrics(
    scores: Annotated[list[Path], typer.Argument(metavar="SCORES...", help="Any system's score file; or several.")],
    key: Annotated[
        Path | None, typer.Option(metavar="PROTOCOL", help="A protocol, manifest or corpus folder with the labels.")
    ] = None,
    asv_scores: Annotated[
        Path | None, typer.Option(metavar="F", help="ASV scores for the t-DCF. Default: those beside the key.")
    ] = None,
    higher_is_spoof: Annotated[bool, typer.Option("--higher-is-spoof", help="Negate the scores first.")] = False,
    negate: Annotated[
        list[Path] | None, typer.Option(metavar="F", help="Negate only this one of the score files. Repeatable.")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Break down by it. Default: attack.")] = None,
    split: Annotated[str | None, typer.Option(help="train, dev, eval or all. Default: the last with scores.")] = None,
    subset: Annotated[str | None, typer.Option(help="Of ASVspoof 2021: eval (the default), progress, hidden.")] = None,
    det: Annotated[Path | None, typer.Option(metavar="F.html", help="Write DET curves to this offline page.")] = None,
    table: Annotated[
        Literal["text", "csv", "latex"] | None,
        typer.Option("--format", help="Print one table of systems in this form. Default for several files: text."),
    ] = None,
    bonafide_label: BonafideLabel = None,
    as_json: Json = False,
) -> None:
    """Compute EER, min t-DCF, minDCF, actDCF, Cllr or a-DCF from a score file, or compare several systems' EERs."""
    from spoofmap.core.cli import guard
    from spoofmap.core.corpus import open_corpus
    from spoofmap.core.scores import read_scores
    from spoofmap.core.scores.assess import assess
    from spoofmap.core.scores.sasv import assess_sasv, is_sasv
    from spoofmap.core.scores.systems import line_up, system_names
    from spoofmap.core.support.delimited import read_bytes

    comparing = len(scores) > 1 or table is not None
    if comparing and (det or asv_scores):
        raise SpoofmapError("A table of systems holds EERs only. Give one score file for --det or --asv-scores.")
    if table and as_json:
        raise SpoofmapError("Give --format or --json, not both.")
    if det and det.suffix.lower() not in {".html", ".htm"}:
        raise SpoofmapError(f"--det writes a web page, so {det} must end in .html.")
    guard.check_output(det, None, *scores, key, asv_scores, kind=guard.PAGE)
    names, negated = system_names(scores), _negated(scores, negate or [], higher_is_spoof)
    contents = {file: read_bytes(file) for file in scores}
    if trials := next((file for file in scores if is_sasv(contents[file], str(file))), None):
        if comparing or det or asv_scores or split or subset or (by or "attack").lower() != "attack":
            raise SpoofmapError(f"{trials} scores speaker verification trials: give it alone, with at most --key.")
        _show_sasv(assess_sasv(contents[trials], str(trials), key, higher_is_spoof=trials in negated), as_json)
        return

    files = [read_scores(contents[file], name=str(file), higher_is_spoof=file in negated) for file in scores]
    corpus = open_corpus(key, bonafide_label=bonafide_label) if key else None
    by, subset = (by or "attack").lower(), subset and subset.lower()
    if comparing:
        named = dict(zip(names, files, strict=True))
        systems = line_up(named, corpus, split=split, subset=subset, bonafide_label=bonafide_label)
        _show_systems(systems, by, "json" if as_json else table or "text")
    else:
        result = assess(files[0], corpus, split=split, subset=subset, asv=asv_scores, bonafide_label=bonafide_label)
        _show_one(result, by, det, as_json)


def _negated(scores: list[Path], named: list[Path], every: bool) -> list[Path]:
    given = {file.absolute(): file for file in scores}
    if stranger := next((file for file in named if file.absolute() not in given), None):
        raise SpoofmapError(f"--negate names {stranger}, which is not one of the score files.")
    return scores if every else [given[file.absolute()] for file in named]


def _show_one(result: Assessment, by: str, det: Path | None, as_json: bool) -> None:
    from spoofmap.core.metrics import TOO_NARROW, summary_by, tie_notes
    from spoofmap.core.metrics.intervals import Trials
    from spoofmap.core.metrics.summary import summary
    from spoofmap.core.metrics.ties import official_eer

    overall = summary(result.clips, result.scores, asv=result.asv)
    parts = summary_by(result.clips, result.scores, by, asv=result.asv)
    notes = [*result.notes, *tie_notes(result.clips, result.scores, by)]
    if abs(result.scores).max() <= 1:
        notes.append("All scores lie within ±1. actDCF and Cllr only mean something for log-likelihood ratios.")
    if overall["too_narrow"] or parts.too_narrow.any():
        notes.append(TOO_NARROW)
    if result.asv is None:
        notes.append(_NO_VERIFIER)
    if det:
        _write_det(det, result, by, len(parts))
    for note in notes:
        warn(note)
    if as_json:
        official = {"official_eer": 100 * official_eer(*Trials.of(result.clips, result.scores).classes)}
        coverage = {"split": result.split, "missing": result.missing, "unmatched": result.unmatched}
        details = {"inverted": result.inverted, "notes": notes, "by": by, "breakdown": parts.to_dict("records")}
        print_json(overall | official | coverage | details)
    else:
        _print(overall, parts, by)


def _print(overall: dict[str, float], parts: pd.DataFrame, by: str) -> None:
    from spoofmap.core.metrics import COSTS

    print(f"{overall['bonafide']:,} bona fide and {overall['spoof']:,} spoofed clips")
    print(f"{'EER':<17} {overall['eer']:.4f}%  (95% interval {overall['low']:.2f} to {overall['high']:.2f})")
    for name, title in COSTS.items():
        if not math.isnan(overall[name]):
            print(f"{title:<17} {overall[name]:.5f}")
    if len(parts) > 1:
        table = parts.drop(columns="too_narrow").dropna(axis=1, how="all")
        print_table(f"\nBy {by}", table.rename(columns={"value": by, "eer": "EER %", **COSTS}), digits=4)


def _write_det(file: Path, result: Assessment, by: str, values: int) -> None:
    from spoofmap.core.figures import det_by
    from spoofmap.core.figures.det import MAX_CURVES, offline_page
    from spoofmap.core.support import write_text

    if values > MAX_CURVES:
        warn(f"{by} has over {MAX_CURVES} values, so only the overall DET curve is drawn.")
    write_text(file, offline_page(det_by(result.clips, result.scores, by)))


def _show_systems(systems: Systems, by: str, form: str) -> None:
    from spoofmap.core.figures.systems import side_by_side_table
    from spoofmap.core.figures.tables import to_latex
    from spoofmap.core.metrics import TOO_NARROW
    from spoofmap.core.support.delimited import to_csv

    table = systems.table(by)
    notes = [*systems.notes, *systems.tie_notes(by), *([TOO_NARROW] if table.too_narrow.any() else [])]
    for note in notes:
        warn(note)
    if form == "json":
        document = {"systems": list(systems.scores), "split": systems.split, "by": by, "notes": notes}
        print_json(document | {"table": table.to_dict("records")})
    elif form == "csv":
        print(to_csv(table if by in table else table.rename(columns={"value": by})), end="")
    elif form == "latex":
        print(to_latex(side_by_side_table(table, by)), end="")
    else:
        print_table(f"EER in % on {len(systems.clips):,} clips, with 95% intervals", side_by_side_table(table, by))


def _show_sasv(result: SasvResult, as_json: bool) -> None:
    for note in result.notes:
        warn(note)
    if as_json:
        coverage = {"missing": result.missing, "unmatched": result.unmatched, "notes": result.notes}
        breakdown = {"by": "attack", "breakdown": result.attacks.to_dict("records")}
        print_json({"min_a_dcf": result.min_a_dcf, **result.counts, **coverage, **breakdown})
        return
    print(", ".join(f"{count:,} {kind}" for kind, count in result.counts.items()), "trials")
    print(f"{'min a-DCF':<17} {result.min_a_dcf:.5f}")
    if len(result.attacks) > 1:
        table = result.attacks.rename(columns={"value": "attack", "min_a_dcf": "min a-DCF"})
        print_table("\nBy attack", table, digits=4)
