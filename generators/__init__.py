"""Arithmetic problems and the distributions of their operands.

The Hypothesis strategies are in `generators.strategies`, which is slower to import.
PYTEST_DONT_REWRITE
"""

from pkgutil import extend_path

from ._namesake import give_way

if not give_way():
    from .distributions import Distribution, gaussian, integer, linear, register
    from .draws import MAX_TERMS, draw_problems
    from .expression import Expression
    from .kinds import AnyProblem, restore
    from .problem import Problem, complexity, shift
    from .question import Question
    from .syntax import evaluate

    # A project's own `generators/` folder that has no `__init__.py` joins this package.
    __path__ = extend_path(__path__, __name__)

__all__ = [
    "MAX_TERMS",
    "AnyProblem",
    "Distribution",
    "Expression",
    "Problem",
    "Question",
    "complexity",
    "draw_problems",
    "evaluate",
    "gaussian",
    "integer",
    "linear",
    "register",
    "restore",
    "shift",
]
