"""The suite's wiring: the plugin, and any distributions of your own."""

from decimal import Decimal
from random import Random

import generators

# Named here as well as installed, so that the suite also runs with plugin autoloading off.
pytest_plugins = ["arithmeval.plugin"]


def money(rng: Random) -> Decimal:
    """A price from 0.01 to 99.99. Choose it with `--arith-distributions money`."""
    return Decimal(1 + int(rng.random() * 9999)) / 100


generators.register("money", money)
