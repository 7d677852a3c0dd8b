"""Make the benchmark corpus: every clip of speechocean762 with every attack of its split.

    python benchmarks/make_corpus.py OUT [--seed N] [--jobs N]

Seed 0 is the benchmark; any other seed gives a fresh split of the speakers.
"""

import argparse
import os
import sys

from common import SHARED

from spoofmap.core.cli import main

# Named here, so that a new attack in the table does not change the benchmark.
ATTACKS = "world-copy,griffin-lim,flite,world-convert,lpc,envelope-warp,espeak,piper"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--jobs", default=str(os.process_cpu_count()))
    given = parser.parse_args()
    speech = str(SHARED / "data" / "speech")
    sys.argv[1:] = ["forge", speech, given.out, "--attacks", ATTACKS, "--seed", given.seed, "--jobs", given.jobs]
    main()
