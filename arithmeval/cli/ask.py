"""`arithmeval ask`: one conversation."""

import argparse
import os

from arithmeval.cli import ASK_OPTIONS, suite
from arithmeval.conversation.types import Conversation
from arithmeval.errors import BadInput, NotRecorded, Stop
from arithmeval.grading.trial import grade
from arithmeval.inputs.text import parse_problem
from arithmeval.report import scorecard, story
from arithmeval.report.document import visible
from arithmeval.run.source import Source
from arithmeval.settings import Settings, resolve
from arithmeval.shipped import SUITE
from arithmeval.values import Given
from generators import Problem


def run(arguments: argparse.Namespace) -> None:
    try:
        problem = parse_problem(" ".join(arguments.problem))
    except ValueError as error:
        raise BadInput(f'{error}. Write a problem such as "221 * 645", in quotes.') from None
    arm = "plain" if arguments.no_tool else "tool"
    settings = _settings(arguments)
    conversation = _converse(settings, problem, arm)
    how = "asked live" if settings.mode == "live" else "recorded"
    if settings.mode == "replay" and settings.manifest:
        when = scorecard.when(settings.manifest.recorded, settings.manifest.last_recorded)
        how = f"replayed, recorded {when}"
    print(visible(f"{settings.prompting.model}, {arm} arm, {how}"))
    trial = grade(problem, arm, conversation, settings.tolerance)
    print(story.tell(trial, settings.tolerance, whole=True))


def _settings(arguments: argparse.Namespace) -> Settings:
    flags, own = suite.flags(arguments), suite.nearest_ini()
    ini = own or suite.read_ini(SUITE)
    texts = {name: text for name, text in ini.texts.items() if name in ASK_OPTIONS}
    in_environment = os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_KEY")
    has_server = arguments.base_url or (arguments.model and ("base_url" in texts or in_environment))
    mode = arguments.mode or ("live" if has_server else "replay")
    # Outside a suite, only replay may use the recordings of the installed package.
    folder = ini.folder if own or mode == "replay" else flags.folder
    return resolve(
        flags._replace(texts={**flags.texts, "mode": mode}), Given(texts, folder, is_ini=True)
    )


def _converse(settings: Settings, problem: Problem, arm: str) -> Conversation:
    source = Source(settings)
    if settings.mode == "live":
        return source.ask_server(problem, arm)
    try:
        return source.conversation(problem, arm)
    except NotRecorded:
        raise Stop(
            f"The recording of {settings.prompting.model} does not hold {problem}. To ask live, "
            "add --model NAME, and either add --base-url URL or set OPENAI_API_KEY."
        ) from None
