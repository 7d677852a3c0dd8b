"""How `robust` was put together: each fault in turn is left out of training and calibration, then sought on dev.

Eval is not read. The dev examples include their reverberant, noisy and coded copies.
usage: python benchmarks/selection.py CORPUS
"""

import sys

import numpy as np
import pandas as pd

from spoofmap.core.cli.setup import working
from spoofmap.core.corpus import open_corpus
from spoofmap.core.detection.scorers.cue_judge import mixture_ratio
from spoofmap.core.detection.scorers.cue_network import fit_network
from spoofmap.core.detection.scorers.cue_training import learn
from spoofmap.core.features.banks.cue_discriminants import learn_discriminants
from spoofmap.core.features.examples import make_examples
from spoofmap.core.metrics.eer import eer
from spoofmap.core.work import one_blas_thread, silent


def parts(judge, cues):
    ratios = judge.ratios(judge.rules.raw_scores(judge.rules.read(cues.astype(np.float32))))
    return mixture_ratio(np.append(ratios[:-1], np.inf)), ratios[-1], mixture_ratio(ratios)


with working(None) as work, one_blas_thread():
    train, dev = (make_examples(open_corpus(sys.argv[1]), split, work).wide for split in ("train", "dev"))
    faults, rows = sorted(set(dev) - {"bonafide"}), {}
    for done, fault in enumerate(faults):
        work.progress("Leaving each out", done, len(faults))
        kept = [{name: each for name, each in side.items() if name != fault} for side in (train, dev)]
        judge = learn(*kept, learn_discriminants(kept[0]), fit_network(list(kept[0].values()), silent, 0))
        real, spoofed = (np.array([parts(judge, cues) for cues in dev[name]]).T for name in ("bonafide", fault))
        rows[fault] = [100 * eer(*columns) for columns in zip(real, spoofed, strict=True)]
table = pd.DataFrame(rows, index=["two-class", "one-class", "both"]).T
print(pd.concat([table, table.mean().to_frame("mean").T]).round(1).to_string())
