"""`spoofmap speakers`"""

from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spoofmap.core.cli import options
from spoofmap.core.cli.output import print_json, print_table

if TYPE_CHECKING:
    from spoofmap.core.speakers.experiment import Experiment
    from spoofmap.core.speakers.tandem import Tandem


def speakers(
    speech: Annotated[
        Path | None, typer.Argument(metavar="[SPEECH]", help="A folder or a manifest with speakers. Default: the demo.")
    ] = None,
    normalisations: Annotated[
        list[str] | None,
        typer.Option(
            "--normalization",
            "--normalisation",
            metavar="N",
            help="none, cmn, mvn, heq (default: these four), heq-gaussian or heq-segments. Repeatable.",
        ),
    ] = None,
    kernels: Annotated[
        list[str] | None,
        typer.Option("--kernel", metavar="K", help="rbf (the default), polynomial or sigmoid. Repeatable."),
    ] = None,
    tune: Annotated[bool, typer.Option("--tune", help="Tune each SVM on the tuning speakers. Takes minutes.")] = False,
    line: Annotated[
        bool, typer.Option(help="Simulate the telephone line. A `handset` column or trial lists turn it off.")
    ] = True,
    enrolment: Annotated[
        list[Path] | None,
        typer.Option("--enrolment", "--enrollment", metavar="F", help="An ASVspoof enrolment list. Repeatable."),
    ] = None,
    trials: Annotated[list[Path] | None, typer.Option(metavar="F", help="An ASVspoof trial list. Repeatable.")] = None,
    background: Annotated[
        Path | None, typer.Option(metavar="SPEECH", help="Take the background speakers from other speech.")
    ] = None,
    spoofing: Annotated[
        bool, typer.Option("--spoofing", help="Instead, attack the verifier with a labelled corpus's spoofs.")
    ] = False,
    preset: options.Preset = None,
    model: options.Model = None,
    scores: Annotated[Path | None, typer.Option(metavar="F", help="Write every trial's scores here, as CSV.")] = None,
    jobs: options.Jobs = None,
    bonafide_label: options.BonafideLabel = None,
    as_json: options.Json = False,
) -> None:
    """Verify speakers over the telephone: the paper's SVMs beside our own verifier."""
    from spoofmap.core.cli.guard import TRIALS, check_output
    from spoofmap.core.cli.setup import open_study, working
    from spoofmap.core.corpus import open_speech
    from spoofmap.core.errors import SpoofmapError
    from spoofmap.core.speakers import PAPER_SYSTEMS, plan_trials, run_experiment
    from spoofmap.core.speakers.lists import plan_from_lists
    from spoofmap.core.speakers.tandem import run_tandem
    from spoofmap.core.support import write_text
    from spoofmap.core.support.delimited import to_csv

    if spoofing:
        if normalisations or kernels or tune or enrolment or trials or background or scores:
            raise SpoofmapError("--spoofing runs its own trials: it takes --preset or --model, and no trial options.")
        study = open_study(options.StudyOptions(speech, preset, bonafide_label=bonafide_label), model)
        with working(jobs) as work:
            tandem = run_tandem(study.evaluate_by_gender(study.extract(work)), work)
        _show_tandem(tandem, as_json)
        return
    if preset or model:
        raise SpoofmapError("--preset and --model choose the detector for --spoofing. Add that, or leave them out.")

    corpus = open_speech(speech, bonafide_label=bonafide_label)
    others = open_speech(background, bonafide_label=bonafide_label) if background else None
    check_output(scores, others or corpus, kind=TRIALS)
    check_output(scores, corpus, *(enrolment or ()), *(trials or ()), kind=TRIALS)
    systems = product(normalisations or [name for name, _ in PAPER_SYSTEMS], kernels or ["rbf"])
    with working(jobs) as work:
        if enrolment or trials:
            plan = plan_from_lists(corpus, enrolment or (), trials or (), background=others, work=work)
        else:
            plan = plan_trials(corpus, background=others, simulate=line, work=work)
        experiment = run_experiment(plan, [(n.lower(), k.lower()) for n, k in systems], tuned=tune, work=work)
    if scores:
        write_text(scores, to_csv(experiment.scores()))
    if as_json:
        print_json({"speech": corpus.name, **_document(experiment)})
    else:
        _print(corpus.name, experiment)


def _document(experiment: Experiment) -> dict[str, Any]:
    from spoofmap.core.speakers import paper

    return {
        "simulated_line": experiment.plan.trial.simulated,
        "speakers": experiment.plan.speakers(),
        "trials": experiment.plan.trial_counts(),
        "results": experiment.table.to_dict("records"),
        "published": paper.published_table().to_dict("records"),
        "findings": paper.findings(experiment).to_dict("records"),
        "notes": experiment.notes(),
    }


def _print(name: str, experiment: Experiment) -> None:
    from spoofmap.core.speakers import paper

    print(f"{name}. {experiment.plan.describe()}\n")
    print_table("Measured, with 95% intervals; costs are for one speaker's model", experiment.readable_table())
    print_table(f"Published. {paper.PUBLISHED_NOTE}", paper.readable_published_table())
    if len(findings := paper.findings(experiment)):
        print_table("The paper's findings, tested", findings)
    print(*experiment.notes(), sep="\n")


def _show_tandem(tandem: Tandem, as_json: bool) -> None:
    from spoofmap.core.speakers.tandem import STOCK

    if as_json:
        figures = {name: value for name, value in asdict(tandem).items() if name != "table"}
        print_json({**figures, "acceptance": tandem.table.to_dict("records"), "notes": tandem.notes()})
        return
    stock = tandem.table.kind == STOCK
    print_table(f"Accepted as the speaker, in %, for {tandem.speakers} speakers", tandem.table[~stock], digits=1)
    if stock.any():
        print_table("Stock synthetic voices, which imitate nobody", tandem.table[stock].drop(columns="kind"), digits=1)
    print(f"Verifier's EER on real speech: {tandem.verifier_eer:.2f}%")
    print(f"min t-DCF: {tandem.min_tdcf_2019:.4f} (2019 form), {tandem.min_tdcf_2021:.4f} (2021 form)\n")
    print(*tandem.notes(), sep="\n")
