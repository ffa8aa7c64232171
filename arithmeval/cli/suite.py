"""Finding a suite and its options, outside pytest."""

import argparse
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from arithmeval.config.given import Given
from arithmeval.config.options import OPTIONS
from arithmeval.core.errors import BadInput
from arithmeval.core.results import Results
from arithmeval.run.offline import load_results


def flags(arguments: argparse.Namespace) -> Given:
    given = {option.name: getattr(arguments, option.name, None) for option in OPTIONS}
    return Given(given, Path.cwd())


def load_runs(paths: Iterable[Path], arguments: argparse.Namespace) -> list[Results]:
    """A price from `--price` or the ini file beats the one that a results file holds."""
    ini = nearest_ini()
    in_ini = ini._replace(texts={"price": ini.texts.get("price")}).parse() if ini else {}
    prices = dict(in_ini.get("price", ()) + flags(arguments).parse().get("price", ()))
    return [
        replace(run, about=replace(run.about, price=prices.get(run.about.model, run.about.price)))
        for run in map(load_results, paths)
    ]


def nearest_ini() -> Given | None:
    """The options in the first `pytest.ini` from here upwards, if it has any of ours."""
    here = Path.cwd()
    found = (folder for folder in (here, *here.parents) if (folder / "pytest.ini").is_file())
    folder = next(found, None)
    ini = read_ini(folder) if folder else None
    return ini if ini and ini.texts else None


def read_ini(folder: Path) -> Given:
    # This is the parser that pytest itself uses.
    from iniconfig import IniConfig, ParseError

    try:
        section = IniConfig(folder / "pytest.ini").sections.get("pytest", {})
    except (ParseError, UnicodeError) as error:
        raise BadInput(f"pytest.ini cannot be read: {error}") from None
    texts = {
        option.name: [line.strip() for line in text.splitlines() if line.strip()]
        if option.repeatable
        else text
        for option in OPTIONS
        if (text := section.get(option.key)) is not None and option.in_ini
    }
    return Given(texts, folder, is_ini=True)
