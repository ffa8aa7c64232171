"""Arithmetic problems and the distributions of their operands.

The Hypothesis strategies are in `generators.strategies`, which is slower to import.
PYTEST_DONT_REWRITE
"""

from pkgutil import extend_path

from ._namesake import give_way

if not give_way():
    from .distributions import Distribution, gaussian, integer, linear, register
    from .draws import draw_problems
    from .kinds import AnyProblem, restore
    from .problem import Problem, shift

    # A project's own `generators/` folder that has no `__init__.py` joins this package.
    __path__ = extend_path(__path__, __name__)

__all__ = [
    "AnyProblem",
    "Distribution",
    "Problem",
    "draw_problems",
    "gaussian",
    "integer",
    "linear",
    "register",
    "restore",
    "shift",
]
