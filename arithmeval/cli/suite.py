"""Finding a suite and its options, outside pytest."""

import argparse
from pathlib import Path

from arithmeval.config.options import OPTIONS
from arithmeval.config.parsers import Given
from arithmeval.core.errors import BadInput


def flags(arguments: argparse.Namespace) -> Given:
    given = {option.name: getattr(arguments, option.name, None) for option in OPTIONS}
    return Given(given, Path.cwd())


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
        if (text := section.get(option.key)) is not None
    }
    return Given(texts, folder, is_ini=True)
