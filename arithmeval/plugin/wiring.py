"""Registers the plugin's parts, in the controller and in each xdist worker."""

from typing import Any, cast

import pytest

from arithmeval.config.parsers import Given
from arithmeval.config.settings import resolve
from arithmeval.plugin import remote
from arithmeval.plugin.collection import Collection
from arithmeval.plugin.context import Context
from arithmeval.plugin.execution import Execution
from arithmeval.plugin.fixtures import Gate, Model, as_fixtures
from arithmeval.plugin.progress import Progress
from arithmeval.plugin.reporter import Summary
from arithmeval.run.run import Run

_MARKERS = (
    "accuracy: asks the model one of the run's problems, and counts toward its accuracy",
    "search: a Hypothesis search for the smallest problem that the model misses",
    "regression: the gate that compares a live run with its baseline",
)


def activate(config: pytest.Config, flags: dict[str, Any], ini: dict[str, Any]) -> None:
    for marker in _MARKERS:
        config.addinivalue_line("markers", marker)
    if config.getoption("help") or config.getoption("markers"):
        return
    register = config.pluginmanager.register
    if hasattr(config, "workerinput"):
        context, proxy = remote.connect(config.workerinput)
        run = cast(Run, proxy)
    else:
        root = config.inipath.parent if config.inipath else config.rootpath
        settings = resolve(
            Given(flags, config.invocation_params.dir),
            Given(ini, root, is_ini=True),
            accept=config.getoption("arith_accept"),
        )
        context = Context.of(settings)
        progress = Progress(config)
        run = progress.run = Run(settings, progress.say)
        register(progress, "arithmeval-progress")
        register(Summary(run), "arithmeval-summary")
        register(remote.Dispatcher(context, run), "arithmeval-xdist")
    model, gate = Model(run), Gate(run)
    register(as_fixtures(model, context.expectations.tolerance, gate), "arithmeval-fixtures")
    register(Collection(context, run), "arithmeval-collection")
    register(Execution(context, run, model, gate), "arithmeval-execution")
