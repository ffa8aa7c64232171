"""Arithmetic problems and the distributions of their operands.

The Hypothesis strategies are in `generators.strategies`, which is slower to import.
"""

from pkgutil import extend_path

from .distributions import Distribution, gaussian, integer, linear, register
from .draws import draw_problems
from .problem import Problem, shift

# Without this, the installed package would hide a project's own `generators/` folder
# that has no `__init__.py`.
__path__ = extend_path(__path__, __name__)

__all__ = [
    "Distribution",
    "Problem",
    "draw_problems",
    "gaussian",
    "integer",
    "linear",
    "register",
    "shift",
]
