"""The report as one page that needs no other file."""

import re
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from arithmeval.core.night import History
from arithmeval.report import series
from arithmeval.report.figures import canvas
from arithmeval.report.page.sections import sections, title
from arithmeval.report.page.text import readable
from arithmeval.report.page.trials import table

# A browser would break 1e-9 and a date at a hyphen, and an interval at its space.
_UNBREAKABLE = re.compile(r"(\d[eE]?-\d+(?:-\d)?|\[[-+<\d.]+, [-+>\d.]+\])")
_SHARE = re.compile(r"([\d.]+%) (\[.*\] \d+/\d+)")


def page(runs: series.Series, history: History | None = None) -> str:
    style, script = (
        files(__name__).joinpath(name).read_text(encoding="utf-8")
        for name in ("page.css", "trials.js")
    )
    return (
        _environment()
        .get_template("page.html")
        .render(
            title=title(runs, history),
            sections=sections(runs, history),
            trials=table(runs),
            style=Markup(style),
            script=Markup(script),
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        # Escaping leaves control characters alone, and some of them reorder the text around them.
        finalize=lambda value: readable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.tests["kind"] = lambda part, name: type(part).__name__ == name
    # Splitting first could leave a secret in two halves.
    environment.filters["around_unbreakable"] = lambda text: _UNBREAKABLE.split(readable(text))
    environment.filters["as_share"] = _SHARE.fullmatch
    environment.filters["svg"] = lambda panel: b64encode(canvas.render([panel], "svg")).decode()
    return environment
