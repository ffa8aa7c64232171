"""Gives tests their problems and arms, and tells the run which of them were selected."""

import pytest

from arithmeval.conversation.types import ARMS
from arithmeval.plugin.context import Context
from arithmeval.run.run import Run
from generators import Distribution
from generators.distributions import is_searchable
from generators.problem import OPERATORS, Problem


def is_search(item: pytest.Item) -> bool:
    """Any Hypothesis test that asks the model, marked or not."""
    test = getattr(item, "obj", None)
    return hasattr(test, "is_hypothesis_test") and "model" in getattr(item, "fixturenames", ())


def search_name(item: pytest.Item) -> str:
    """The test's id without its folders, so that a search's recording survives a move."""
    path, _, test = item.nodeid.partition("::")
    return f"{path.rpartition('/')[2]}::{test}"


def problem_id(problem: Problem) -> str:
    return f"{problem.distribution}-{OPERATORS[problem.operator]}-{problem.index:02d}"


class Collection:
    def __init__(self, context: Context, run: Run) -> None:
        self._context = context
        self._run = run

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "model" not in metafunc.fixturenames:
            return
        wanted = set(metafunc.fixturenames) - _parametrized_by_hand(metafunc)
        if "arm" in wanted:
            metafunc.parametrize("arm", ARMS)
        if "problem" in wanted:
            metafunc.parametrize("problem", self._context.problems, ids=problem_id)
        if "distribution" in wanted:
            chosen = self._context.selection
            names = [name for name in chosen.distributions if is_searchable(name)]
            sources = [Distribution(name, chosen.digits, chosen.sigma) for name in names]
            metafunc.parametrize("distribution", sources, ids=names)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        # Searches draw problems of their own, which a user who brought a file did not ask for.
        if self._context.selection.file and "search" not in config.getoption("markexpr"):
            config.hook.pytest_deselected(items=[item for item in items if is_search(item)])
            items[:] = [item for item in items if not is_search(item)]
        # The gate follows the trials that it judges, and does not wait for the searches.
        items.sort(key=lambda item: 2 if is_search(item) else is_marked(item, "regression"))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        option = session.config.option
        if option.collectonly or getattr(option, "setuponly", False) or session.testsfailed:
            return
        certain = [item for item in session.items if not _may_be_skipped(item)]
        params = (
            item.callspec.params
            for item in certain
            if hasattr(item, "callspec") and is_marked(item, "accuracy")
        )
        self._run.plan(
            [
                (each["problem"], each["arm"])
                for each in params
                if isinstance(each.get("problem"), Problem) and each.get("arm") in ARMS
            ],
            [search_name(item) for item in certain if is_search(item)],
            may_stop_early=bool(option.maxfail or getattr(option, "stepwise", False)),
        )


def is_marked(item: pytest.Item, marker: str) -> bool:
    return item.get_closest_marker(marker) is not None


def _may_be_skipped(item: pytest.Item) -> bool:
    return any(mark.name in ("skip", "skipif") for mark in item.iter_markers())


def _parametrized_by_hand(metafunc: pytest.Metafunc) -> set[str]:
    names: set[str] = set()
    for mark in metafunc.definition.iter_markers("parametrize"):
        given = mark.args[0] if mark.args else mark.kwargs["argnames"]
        names.update(given.replace(",", " ").split() if isinstance(given, str) else given)
    return names
