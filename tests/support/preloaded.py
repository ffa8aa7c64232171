"""The slow start of a run, done once in the process from which the tests' runs are forked."""

import gc
from importlib import import_module

from hypothesis import configuration, given, settings
from hypothesis import strategies as st

from arithmeval.storage.baseline import BASELINE_FILE
from arithmeval.storage.ladder_log import LADDER_FILE
from arithmeval.storage.manifest import MANIFEST_FILE
from arithmeval.storage.results_file import RESULTS
from arithmeval.storage.search_log import SEARCH_FILE

for name in (
    *("pytest", "_pytest.junitxml", "_pytest.unittest", "pdb", "filelock", "httpcore2"),
    *("arithmeval.plugin.wiring", "arithmeval.plugin.search", "arithmeval.conversation.client"),
    *("arithmeval.report.output", "arithmeval.stats.horizon", "generators.strategies"),
):
    import_module(name)

for kind in BASELINE_FILE, LADDER_FILE, MANIFEST_FILE, RESULTS, SEARCH_FILE:
    assert kind._adapter


@settings(max_examples=50, database=None)
@given(st.integers())
def _read_local_modules_for_constants(_):
    pass


_read_local_modules_for_constants()
# Hypothesis's plugin would take that for the slow start of another plugin, and warn.
configuration._first_postinit_what = None
# pytest collects garbage as it ends, which would copy all of this into each fork.
gc.freeze()
