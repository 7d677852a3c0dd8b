"""`spoofmap evaluate`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from spoofmap.core.cli import options
from spoofmap.core.cli.output import print_json, print_table, warn
from spoofmap.core.errors import SpoofmapError, require_choice

if TYPE_CHECKING:
    from spoofmap.core.detection import Doubts, Evaluation


@options.on_a_study
def evaluate(
    given: options.StudyOptions,
    model: options.Model = None,
    gender: options.Gender = None,
    split: options.Split = None,
    by: Annotated[str | None, typer.Option(metavar="COLUMN", help="Also break that split down by it.")] = None,
    scores: Annotated[Path | None, typer.Option(metavar="F", help="Write the clips' scores here.")] = None,
    score_format: Annotated[
        Literal["csv", "2019", "2021", "asvspoof5"],
        typer.Option(help="csv holds every split; the challenges' formats hold only that one."),
    ] = "csv",
) -> None:
    """Fit on train, or take a saved detector, and score every split."""
    from spoofmap.core.cli.guard import SCORES, check_output
    from spoofmap.core.cli.setup import open_study, warn_left_out, working
    from spoofmap.core.corpus import GENDERS
    from spoofmap.core.detection import Doubts
    from spoofmap.core.metrics import tie_notes
    from spoofmap.core.scores import export_scores
    from spoofmap.core.support import write_text

    study = open_study(given, model, split=split)
    check_output(scores, study.corpus, model, *given.inputs, kind=SCORES)
    by = _column(by, study.corpus.clips.columns.tolist())
    with working(given.jobs, given.scheduler) as work:
        features = study.extract(work)
    result = replace(study, gender=gender).evaluate(features) if gender else study.evaluate_by_gender(features)
    warn_left_out(study.corpus, result.left_out)
    if split and split != "all" and split not in result.splits:
        raise SpoofmapError(f"No {split} clip of {study.corpus.name} could be scored.")
    if study.seen is None and "dev" not in result.splits:
        warn("There are no dev clips, so the threshold was set on train, where it may not suit new speech.")
    shown = None if split == "all" or (model and not study.split) else split or result.splits[-1]
    clips, rows = study.corpus.clips, result.rows(shown)
    for note in tie_notes(clips.iloc[rows], result.scores[rows], by or "attack"):
        warn(note)
    if scores:
        chosen = clips.split.isin(result.splits if score_format == "csv" or not shown else [shown])
        if gender in GENDERS:
            chosen &= clips.gender == gender
            warn(f"{scores} holds only the {gender} clips.")
        write_text(scores, export_scores(clips[chosen], result.scores[chosen], score_format))
    with working(given.jobs, given.scheduler) as work:
        doubts = Doubts.of(result, study.detector, shown, work)
    if given.json:
        print_json(_document(result, shown, by) | {"unfamiliar": doubts and doubts.summary()})
    else:
        _print(result, shown, by, doubts, fitted=study.seen is None)


def _column(name: str | None, columns: list[str]) -> str | None:
    if name is not None:
        require_choice(name.strip().lower(), columns, "column")
    return name and name.strip().lower()


def _document(result: Evaluation, split: str | None, by: str | None) -> dict[str, Any]:
    from spoofmap.core.corpus import SPLITS

    table = result.eer_table()
    overall = table[table.gender == "all"].set_index("split").eer
    return {
        "corpus": result.corpus.name,
        "clips": len(result.rows()),
        "left_out": len(result.left_out),
        "eer": {name: overall.get(name) for name in SPLITS},
        "eer_table": table.to_dict("records"),
        "error_table": result.error_table().to_dict("records"),
        "split": split or "all",
        "metrics": result.metrics(None, split).drop(columns="value").to_dict("records")[0],
        "at_threshold": result.threshold_errors(split),
        "attacks": result.attack_table(split).to_dict("records"),
        "called_spoof": result.called_spoof(split).to_dict("records"),
        "seen_and_unseen": result.seen_and_unseen(split).to_dict("records"),
        "breakdown": result.metrics(by, split).to_dict("records") if by else None,
        "notes": result.corpus.notes,
    }


def _print(result: Evaluation, split: str | None, by: str | None, doubts: Doubts | None, *, fitted: bool) -> None:
    from spoofmap.core.support import counted

    print(f"{result.corpus.name}: {counted(len(result.rows()), 'clip')} scored, {len(result.left_out):,} left out\n")
    if result.corpus.clips.label.iloc[result.rows()].nunique() == 2:
        _print_rates(result, split, by, fitted=fitted)
    else:
        for column in dict.fromkeys(["attack", by or "attack"]):
            print_table("Clips that score below the threshold, as spoofs do, in %", result.called_spoof(split, column))
    if doubts:
        print(*doubts.sentences(), sep="\n  ")


def _print_rates(result: Evaluation, split: str | None, by: str | None, *, fitted: bool) -> None:
    from spoofmap.core.detection import TRAIN_FLATTERS
    from spoofmap.core.metrics import TOO_NARROW
    from spoofmap.core.metrics.published import published_eers

    (table, errors), name = result.paper_tables(), split or "all clips"
    print_table("EER in %, with its 95% interval (the paper's Table 2)", table.drop(columns="too_narrow"))
    print_table("Error in % at each split's EER threshold (the paper's Table 1)", errors)
    print_table(f"Each attack's own EER on {name}, in %", result.attack_table(split).drop(columns="error"))
    for column in dict.fromkeys([None, by]):
        costs = result.metrics(column, split).drop(columns="too_narrow").dropna(axis=1, how="all")
        print_table(f"Costs on {name}", costs.rename(columns={"value": column or "clips"}), digits=4)
    if len(published := published_eers(result.corpus.layout)):
        print_table("Published eval EERs in %", published)
    if fitted:
        print(TRAIN_FLATTERS)
    if table.too_narrow.any():
        print(TOO_NARROW)
