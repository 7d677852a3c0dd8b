"""`spoofmap features`"""

from pathlib import Path
from typing import Annotated

import typer

from spoofmap.core.cli import options
from spoofmap.core.cli.output import print_json


@options.on_a_study
def features(
    given: options.StudyOptions,
    out: Annotated[Path, typer.Option(metavar="F.csv", help="The file to write.")],
    model: options.Model = None,
) -> None:
    """Write every clip's features as CSV; for recordings without labels, with their places and verdicts."""
    from spoofmap.core.cli.guard import FEATURES, check_output
    from spoofmap.core.cli.setup import open_study, warn_left_out, working
    from spoofmap.core.detection import feature_table
    from spoofmap.core.support import write_text
    from spoofmap.core.support.delimited import features_csv, to_csv

    study = open_study(given, model, labels=False)
    check_output(out, study.corpus, model, *given.inputs, kind=FEATURES)
    with working(given.jobs, given.scheduler) as work:
        if study.corpus.labelled:
            found = study.extract(work)
            table = feature_table(found, study.settings, found.rows(study.gender), own_gender=study.settings.by_gender)
            text, left_out = features_csv(table), found.left_out
        else:
            screening = study.screen(work)
            table = screening.feature_table()
            text, left_out = to_csv(table), screening.left_out
    write_text(out, text)
    warn_left_out(study.corpus, left_out)
    count = len(study.settings.feature_names)
    if given.json:
        print_json({"out": str(out), "clips": len(table), "features": count, "left_out": len(left_out)})
    else:
        print(f"Wrote {count} features of {len(table):,} clips to {out}; {len(left_out):,} left out.")
