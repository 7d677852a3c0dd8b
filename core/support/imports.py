"""scikit-learn and parts of SciPy take a second to import, so they are imported where they are first needed."""

import threading

LATE_IMPORT = threading.RLock()
"""Hold it for that: two threads that import overlapping packages at once can each see half of one."""
