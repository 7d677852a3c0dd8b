"""`spoofmap score`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from spoofmap.core.cli import options
from spoofmap.core.cli.options import Jobs, Json
from spoofmap.core.cli.output import print_json, warn
from spoofmap.core.errors import AudioError, SpoofmapError

if TYPE_CHECKING:
    from spoofmap.core.detection import Judgement


def score(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE_OR_FOLDER...", help="Recordings, or folders of them.")],
    model: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="Default: the shipped detector.")
    ] = None,
    gender: Annotated[Literal["female", "male", "unknown"], typer.Option(help="For the paper's presets.")] = "unknown",
    csv: Annotated[Path | None, typer.Option(metavar="F.csv", help="Write a row for each recording here.")] = None,
    rttm: Annotated[Path | None, typer.Option(metavar="F.rttm", help="Write the spoofed spans here.")] = None,
    encoder: options.Encoder = None,
    plugin: options.Plugin = None,
    higher_is_spoof: options.HigherIsSpoof = False,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Say whether each recording is bonafide, spoof or unfamiliar, and where. A higher score means bona fide."""
    from spoofmap.core.cli.guard import SPANS, VERDICTS, check_output
    from spoofmap.core.cli.setup import open_detector, working
    from spoofmap.core.detection import Wishes, bring, demo_detector, train, using
    from spoofmap.core.detection.batch import judge_files
    from spoofmap.core.detection.verdict_files import to_rttm, verdict_table
    from spoofmap.core.support import VOICES, write_text
    from spoofmap.core.support.delimited import to_csv

    if csv and rttm and csv.resolve() == rttm.resolve():
        raise SpoofmapError(f"--csv and --rttm both name {csv}. Give each its own file.")
    check_output(csv, None, model, *paths, kind=VERDICTS)
    check_output(rttm, None, model, *paths, kind=SPANS)
    brought = bring(Wishes(None, None, higher_is_spoof, encoder, plugin))
    with working(jobs) as work:
        if brought.parts and not model:
            warn(f"Without --model, what needs fitting, such as the threshold, is fitted on {VOICES}.")
            detector = train(VOICES, using(brought), work)
        else:
            detector = open_detector(model, brought) if model else demo_detector()
        outcomes = judge_files(detector, paths, gender=gender, work=work)
    for path, outcome in outcomes:
        if isinstance(outcome, AudioError):
            warn(f"Error: {outcome}")
        elif not as_json:
            print(f"{outcome.verdict:<10} {outcome.score:+7.2f}  {path}  {outcome.finding}")
    entries = [{"path": str(path), **_entry(outcome)} for path, outcome in outcomes]
    if as_json:
        print_json(entries)
    elif any(entry.get("verdict") == "bonafide" for entry in entries):
        print(f"\n{detector.scope}")
    if csv:
        write_text(csv, to_csv(verdict_table(outcomes)))
    if rttm:
        write_text(rttm, to_rttm(outcomes))
    if any("error" in entry for entry in entries):
        raise typer.Exit(2)


def _entry(outcome: Judgement | AudioError) -> dict[str, object]:
    if isinstance(outcome, AudioError):
        return {"error": str(outcome)}
    entry = {name: getattr(outcome, name) for name in ("score", "verdict", "threshold", "resembles")}
    entry |= {"seconds": outcome.timeline.seconds, "spans": [span._asdict() for span in outcome.spans]}
    return entry | {"reason": outcome.reason} if outcome.reason else entry
