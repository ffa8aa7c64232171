"""`arithmeval ask`: one conversation."""

import argparse
import os
import runpy
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arithmeval.cli import ASK_OPTIONS, suite
from arithmeval.cli.shipped import shipped_suite
from arithmeval.config import arms
from arithmeval.config.given import Given
from arithmeval.config.settings import Settings, resolve
from arithmeval.core.errors import BadInput, NotRecorded, Stop
from arithmeval.core.trial import Conversation, TrialKey
from arithmeval.grading.grade import grade
from arithmeval.inputs.text import parse_problem
from arithmeval.report import scorecard, story
from arithmeval.report.document import visible
from arithmeval.run.asker import Asker
from arithmeval.run.sources import open_source
from arithmeval.storage.cassette import TrialCassette


def run(arguments: argparse.Namespace) -> None:
    try:
        key = TrialKey(arguments.arm, parse_problem(" ".join(arguments.problem)))
    except ValueError as error:
        raise BadInput(f'{error}. Write a problem such as "221 * 645", in quotes.') from None
    with _ini(recording=arguments.mode == "record") as ini:
        if key.arm not in arms.known():
            _register_own_arms(ini.folder)
        settings, conversation, how = _converse(arguments, ini, key)
    print(visible(f"{settings.prompting.model}, {key.arm} arm, {how}"))
    trial = grade(key, settings.arms[key.arm], conversation, settings.tolerance)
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


def _register_own_arms(folder: Path) -> None:
    """Run the suite's conftest.py, with its folder on the path as pytest would have it."""
    if (conftest := folder / "conftest.py").exists():
        sys.path.insert(0, str(folder))
        try:
            runpy.run_path(str(conftest), run_name="conftest")
        except Exception as error:  # noqa: BLE001 - the user's code may raise anything
            raise BadInput(f"conftest.py raised {type(error).__name__}: {error}") from None


def _converse(
    arguments: argparse.Namespace, ini: Given, key: TrialKey
) -> tuple[Settings, Conversation, str]:
    """Live if a model and its server are named here, or if only a configured server can answer."""
    is_agent = key.arm in arms.known() and arms.known()[key.arm].agent
    configured = os.environ.get("OPENAI_BASE_URL") or "base_url" in ini.texts or is_agent
    named = arguments.base_url or (
        arguments.model and (configured or os.environ.get("OPENAI_API_KEY"))
    )
    if (mode := arguments.mode or ("live" if named else "replay")) != "live":
        settings = _settings(arguments, ini, mode)
        try:
            with closing(open_source(settings)) as source:
                conversation = source.conversation(key)
        except NotRecorded:
            if arguments.mode or not configured:
                raise Stop(
                    f"{key.problem} is not recorded for {settings.prompting.model}. To ask live, "
                    "give --model NAME, and either give --base-url URL or set OPENAI_API_KEY."
                ) from None
        else:
            held = None if source.asks else source.manifest
            when = held and scorecard.when(held.recorded, held.last_recorded)
            return settings, conversation, f"replayed, recorded {when}" if when else "recorded"
    settings = _settings(arguments, ini, "live")
    with closing(Asker(settings)) as asker:
        return settings, asker.ask(key, TrialCassette()), "asked live"


def _settings(arguments: argparse.Namespace, ini: Given, mode: str) -> Settings:
    flags = suite.flags(arguments)
    texts = {name: text for name, text in ini.texts.items() if name in ASK_OPTIONS}
    settings = resolve(
        flags._replace(texts={**flags.texts, "mode": mode}), ini._replace(texts=texts)
    )
    if arguments.arm not in settings.arms:
        raise BadInput(f"--arm: {arguments.arm!r} is not one of {', '.join(settings.arms)}")
    return settings
