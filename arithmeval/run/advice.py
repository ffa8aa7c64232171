"""The wording of what a run wrote or refused, and of the next step."""

import os
from dataclasses import replace

from arithmeval.config import arms
from arithmeval.config.commands import Commands
from arithmeval.config.scope import DRAWING
from arithmeval.config.settings import Settings, command_for_a_new_recording
from arithmeval.core.credentials import shown_url
from arithmeval.core.formatting import count, shown
from arithmeval.core.results import Results
from arithmeval.core.scope import Scope
from arithmeval.core.trial import TrialKey
from arithmeval.report.cells import named_arms
from arithmeval.report.document import quoted
from arithmeval.run.expectations import Expectations
from arithmeval.run.outcome import Facts
from arithmeval.run.rerun import runs_user_code
from arithmeval.run.user_arms import takes_client
from arithmeval.storage.names import safe_name
from arithmeval.storage.recording import Recording

NOT_ACCEPTED = "The baseline is left as it was, since this run was stopped or failed."
_REGRADED_SHOWN = 5


def online_commands(settings: Settings) -> Commands:
    """The commands that record. They name the cassettes' server, unless the user named one."""
    commands = settings.commands
    if commands.server or settings.options.mode != "replay":
        return commands
    recorded = Recording(settings.folder).server(settings.manifest)
    # The environment may name the same server, with a key in its URL.
    named = os.environ.get("OPENAI_BASE_URL")
    return (
        commands if named and shown_url(named) == recorded else replace(commands, server=recorded)
    )


def accepted(settings: Settings) -> str:
    return f"Baseline accepted in {shown(settings.folder)}"


def changed_arm(settings: Settings, recording: Recording, arm: str, changes: list[str]) -> str:
    return (
        f"The arm {arm} has changed its {' and '.join(changes)} since it was recorded, so it is "
        f"not run. Give it a new name, or delete {shown(recording.folder / safe_name(arm))} and "
        f"record it again:\n  {online_commands(settings).record('--arith-accept')}"
    )


def other_host(settings: Settings, recording: Recording, *, recorded: str, ours: str) -> str:
    mixed = (
        f"{shown(recording.folder)} holds the replies of {recorded}, and this run's server is "
        f"{shown_url(ours)}."
    )
    if settings.is_live:
        return f"--arith-resume: {mixed}"
    command = command_for_a_new_recording(settings)
    return f"{mixed} Another host needs a recording of its own: {command}"


def already_finished(run: Recording) -> str:
    return (
        f"--arith-resume: {shown(run.folder)} had already finished, and its old replies say "
        "nothing of the model today. Run live without --arith-resume."
    )


def changed_requests(settings: Settings, changed: dict[TrialKey, str]) -> str:
    """What `--arith-rerun` could not settle, with one example for each arm."""
    if not changed:
        return ""
    in_order = sorted(changed, key=lambda key: (key.arm, key.problem.index, str(key)), reverse=True)
    examples = (
        f"In the {arm} arm, for {quoted(str(key.problem), 80)}, {changed[key]}"
        for arm, key in sorted({key.arm: key for key in in_order}.items())
    )
    command = online_commands(settings).record("--arith-accept")
    opening = f"The recording cannot stand for your code in {count(len(changed), 'trial')}."
    declared = (arms.known()[key.arm] for key in changed if key.arm in arms.known())
    in_full = any(arm.agent and not takes_client(arm) for arm in declared)
    purpose = "To ask that agent again in full" if in_full else "To record only what changed"
    return "\n".join([opening, *examples, f"{purpose}:\n  {command}"])


def replies_replaced(settings: Settings) -> str:
    return (
        "The new replies have replaced the old ones. If you undo your change, also restore "
        f"{shown(settings.folder)} from version control."
    )


def code_not_run(settings: Settings, replayed_arms: set[str]) -> tuple[str, ...]:
    """Say so where the user's tools or agents were replayed, and not run."""
    names = sorted(name for name in replayed_arms if runs_user_code(settings.arms[name]))
    if not names or settings.is_live or settings.options.rerun:
        return ()
    where = named_arms(names)
    if settings.options.mode == "record":
        where = f"the replayed trials of {where}"
    return (
        f"Your code did not run in {where}, so a change to it does not show here. "
        "--arith-rerun runs it against the recorded replies.",
    )


def not_widened(settings: Settings, recorded: Scope, lacking: int) -> str:
    commands, ours = online_commands(settings).for_marker("accuracy"), settings.scope
    flags = commands.flags
    if set(ours.problems) - set(recorded.problems) and not set(recorded.arms) <= set(ours.arms):
        flags = flags | {"arms": [",".join(dict.fromkeys(recorded.arms + ours.arms))]}
    elif set(recorded.problems) - set(ours.problems):
        flags = {name: texts for name, texts in flags.items() if name not in DRAWING}
    return (
        f"The recording replays what it did before, since it lacks {count(lacking, 'trial')} of "
        f"this run's problems and arms. To complete it: "
        f"{replace(commands, flags=flags).record(*_accept_again(settings))}"
    )


def left_out_of(wider: Scope, *, recorded: Scope, run: Scope) -> list[str]:
    """A sentence on each group of problems that the recording will not replay by default."""
    kept, lines = set(map(str, wider.problems)), []
    if dropped := len(set(map(str, recorded.problems)) - kept):
        lines.append(f"The file's new version leaves out {count(dropped, 'problem')} of the old.")
    if apart := len(set(map(str, run.problems)) - kept):
        lines.append(
            f"{count(apart, 'problem')} of this run will replay only with the same options, "
            "since the recording's own were drawn with others."
        )
    return lines


def regraded(
    settings: Settings, results: Results, recorded_errors: set[TrialKey], verbose: bool
) -> list[str]:
    """List the outcomes that differ from the baseline only because they are graded otherwise."""
    if settings.baseline is None or settings.is_live or settings.options.accept:
        return []
    expectations = Expectations(settings)
    trials = [each for each in results.trials if each.measured or each.key in recorded_errors]
    changes = expectations.regraded([*trials, *(s for s in results.searches if not s.error)])
    if expectations.other_tolerance:
        tolerance = settings.baseline.tolerance.describe()
        why = f"the baseline's tolerance is {tolerance}, so misses count as expected"
    elif changes:
        why = "the baseline was graded by other rules, and --arith-accept brings it up to date"
    else:
        return []
    listed = changes if verbose else changes[:_REGRADED_SHOWN]
    lines = [f"Regraded {count(len(changes), 'outcome')}: {why}.", *(f"  {e}" for e in listed)]
    if more := len(changes) - len(listed):
        lines.append(f"  and {more:,} more, which -v lists")
    return lines


def next_step(settings: Settings, results: Results, facts: Facts, *, recorded: int) -> list[str]:
    """After a replay or a recording that got to its end."""
    options, commands = settings.options, settings.commands
    asks = options.mode == "record"
    if options.strict:
        return []
    if results.errors and asks:
        return [f"To ask the errors again: {commands.record(*_accept_again(settings))}"]
    unaccepted = not settings.accept_new and Expectations(settings).new_outcomes(results)
    if (unaccepted or facts.unexpected) and not options.accept:
        # A search that was drawn anew, or changed code's answer, is not in the recording yet.
        command = online_commands(settings).record if asks or options.rerun else commands.replay
        return [f"To accept these outcomes as the baseline: {command('--arith-accept')}"]
    if recorded and not (options.report or settings.accept_new):
        page = commands.replay("--arith-report=report.html")
        return [f"To replay it, and read it as a page: {page}"]
    return []


def next_steps_live(
    settings: Settings,
    run: Recording,
    results: Results,
    errored_tests: set[str],
    *,
    can_promote: bool,
) -> list[str]:
    """After a live run that was not promoted."""
    commands, folder = settings.commands, run.folder
    if results.about.incomplete:
        return [f"To finish this run: {commands.resume(folder)}"]
    without_errors = (f"--deselect={test}" for test in sorted(errored_tests))
    steps = [f"To replay this run: {commands.into(folder).replay(*without_errors)}"]
    if results.errors:
        steps.append(f"To ask the errors again: {commands.resume(folder)}")
    elif can_promote:
        steps.append(f"To make it the baseline: {commands.promote(folder, settings.folder)}")
    return steps


def _accept_again(settings: Settings) -> list[str]:
    return ["--arith-accept"] if settings.options.accept else []
