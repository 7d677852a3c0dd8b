"""The paper's 160 features against the plain reference, on real clips, on one core and on two."""

import os
import pickle
import subprocess
import sys
from functools import partial

import numpy as np
from common import SHARED, seconds
from threadpoolctl import threadpool_limits

from spoofmap.core import audio
from spoofmap.core.corpus import open_corpus
from spoofmap.core.detection import Study, preset
from spoofmap.core.features.clip import Clip
from spoofmap.core.work import Work

# The reference gets a process to itself, which spoofmap's imports have not touched.
REFERENCE = """
import pickle, runpy, sys, timeit
reference = runpy.run_path(sys.argv[1])
batch, classes = pickle.load(sys.stdin.buffer)
taps = reference["filter_bank"]()
def features():
    return [reference["clip_features"](samples.astype(float), taps, *classes) for samples in batch]
print(min(timeit.repeat(features, number=1, repeat=2 if len(batch) > 1 else 1)))
"""

corpus = open_corpus(SHARED / "data/asvspoof2019-clips")
clips = [audio.load(file) for file in corpus.clips.file]
banks = list(Study(corpus, preset("paper-full")).extract(Work()).readers.values())
classes = list(np.concatenate([bank.references.pmfs[:2] for bank in banks], axis=1))


def ours(batch):
    return [np.concatenate([bank.read([clip], range(10))[0, 0] for bank in banks]) for clip in map(Clip, batch)]


def theirs(batch):
    command = [sys.executable, "-c", REFERENCE, SHARED / "reference/pmf_reference.py"]
    given, one_core = pickle.dumps((batch, classes)), os.environ | {"OMP_NUM_THREADS": "1"}
    return float(subprocess.run(command, input=given, env=one_core, stdout=subprocess.PIPE, check=True).stdout)


print("clips, mean length | reference ms | spoofmap ms | ratio")
with threadpool_limits(1):
    for batch in ([samples[:16_000] for samples in clips], clips, [np.resize(np.concatenate(clips), 600 * 16_000)]):
        # In turns, so that a busy spell does not fall on one side only.
        turns = [(theirs(batch), seconds(partial(ours, batch), 2)) for _ in range(5 if len(batch) > 1 else 2)]
        slow, fast = 1000 * np.min(turns, axis=0) / len(batch)
        length = np.mean([len(samples) for samples in batch]) / audio.RATE
        print(f"{len(batch):3} of {length:5.1f} s | {slow:8.1f} | {fast:7.2f} | {slow / fast:4.1f}x")

one, two = (seconds(lambda n=n: list(Work(jobs=n).batches("", ours, clips * 30)), 3) for n in (1, 2))
print(f"two cores against one: {one / two:.2f}x")
