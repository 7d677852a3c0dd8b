"""Shortcuts and leaks in the corpus, and what handling does to the detector."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from spoofmap.core.insight import CLIPS_PER_CLASS, SUSPICIOUS_EER, audit_corpus, audit_detector
from spoofmap.core.work import Work
from spoofmap.pages.runtime.server import RESULTS
from spoofmap.pages.widgets import page, state

LISTED = 100

corpus = state.corpus()
page.title("Audit", "A detector can score well for the wrong reasons. These checks look for them.")
found = page.wait(RESULTS.run(("audit", corpus), lambda work: audit_corpus(corpus, work)))
if found.findings:
    page.notice("\n".join(f"• {finding}" for finding in found.findings), "warning")
else:
    page.notice(found.conclusion, "info" if found.unchecked else "success")
for gap in found.unchecked:
    page.notice(gap)

shortcuts, handling = st.columns([2, 3], gap="large")
with shortcuts:
    st.subheader("Shortcuts")
    page.note(
        f"The EER of one property of the recording alone, on {found.split} and the other splits. 50% is chance; "
        f"well under {SUSPICIOUS_EER:.0f}%, a detector can learn that property instead of the voice."
    )
    page.table(found.shortcuts)
    page.table_downloads(found.shortcuts, "shortcuts")
    st.subheader("Leaks")
    leaks = [table for table in (found.shared_speakers, found.identical_clips) if len(table)]
    for table in leaks:
        page.table(table.head(LISTED))
    if not leaks:
        page.note("No named speaker and no readable recording is in two splits.")

with handling:
    st.subheader("The detector on altered copies")
    page.note(f"Up to {CLIPS_PER_CLASS} {found.split} clips of each class in view, altered alike. Verdicts are in %.")
    study = replace(state.study(), split=None)

    def alter(work: Work) -> pd.DataFrame:
        return audit_detector(
            corpus, RESULTS.whole_detector(study).result(work.progress), found.split, work, study.gender
        )

    key = ("altered", study)
    if RESULTS.has(key) or st.button("Test the detector", type="primary", help="Takes up to a minute or two."):
        altered = page.wait(RESULTS.run(key, alter))
        page.table(altered)
        page.table_downloads(altered, "altered-copies")
