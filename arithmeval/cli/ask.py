"""`arithmeval ask`: one conversation."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arithmeval.cli import ASK_OPTIONS, suite
from arithmeval.cli.shipped import shipped_suite
from arithmeval.config.parsers import Given
from arithmeval.config.settings import Settings, resolve
from arithmeval.core.errors import BadInput, NotRecorded, Stop
from arithmeval.core.trial import Conversation
from arithmeval.grading.grade import grade
from arithmeval.inputs.text import parse_problem
from arithmeval.report import scorecard, story
from arithmeval.report.document import visible
from arithmeval.run.source import Source
from generators import Problem


def run(arguments: argparse.Namespace) -> None:
    try:
        problem = parse_problem(" ".join(arguments.problem))
    except ValueError as error:
        raise BadInput(f'{error}. Write a problem such as "221 * 645", in quotes.') from None
    arm = "plain" if arguments.no_tool else "tool"
    with _ini(recording=arguments.mode == "record") as ini:
        settings, conversation = _converse(arguments, ini, problem, arm)
    how = "asked live" if settings.mode == "live" else "recorded"
    if settings.mode == "replay" and settings.manifest:
        when = scorecard.when(settings.manifest.recorded, settings.manifest.last_recorded)
        how = f"replayed, recorded {when}"
    print(visible(f"{settings.prompting.model}, {arm} arm, {how}"))
    trial = grade(problem, arm, conversation, settings.tolerance)
    print(story.tell(trial, settings.tolerance, whole=True))


@contextmanager
def _ini(*, recording: bool) -> Iterator[Given]:
    """The nearest suite's options, or else the shipped one's. Nothing is recorded into that."""
    if own := suite.nearest_ini():
        yield own
        return
    with shipped_suite() as folder:
        ini = suite.read_ini(folder)
        yield ini._replace(folder=Path.cwd()) if recording else ini


def _converse(
    arguments: argparse.Namespace, ini: Given, problem: Problem, arm: str
) -> tuple[Settings, Conversation]:
    """Live if a model and its server are named here, or if only a configured server can answer."""
    configured = os.environ.get("OPENAI_BASE_URL") or "base_url" in ini.texts
    named = arguments.base_url or (
        arguments.model and (configured or os.environ.get("OPENAI_API_KEY"))
    )
    if (mode := arguments.mode or ("live" if named else "replay")) != "live":
        settings = _settings(arguments, ini, mode)
        try:
            return settings, Source(settings).conversation(problem, arm)
        except NotRecorded:
            if arguments.mode or not configured:
                raise Stop(
                    f"{problem} is not recorded for {settings.prompting.model}. To ask live, "
                    "give --model NAME, and either give --base-url URL or set OPENAI_API_KEY."
                ) from None
    settings = _settings(arguments, ini, "live")
    return settings, Source(settings).ask_server(problem, arm)


def _settings(arguments: argparse.Namespace, ini: Given, mode: str) -> Settings:
    flags = suite.flags(arguments)
    texts = {name: text for name, text in ini.texts.items() if name in ASK_OPTIONS}
    return resolve(flags._replace(texts={**flags.texts, "mode": mode}), ini._replace(texts=texts))
