"""Trials and results made up for tests of statistics and reports."""

from arithmeval.config.arms import BUILT_IN, spec_of
from arithmeval.core.arm import ArmSpec
from arithmeval.core.results import About, Results
from arithmeval.core.selection import Selection
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.tool import Call
from arithmeval.core.trial import Conversation, Step, TrialKey, Usage
from arithmeval.grading.grade import grade
from arithmeval.inputs.text import parse_problem
from arithmeval.tools.calculate import CALCULATE
from arithmeval.tools.calls import run_call


def spec(arm):
    return spec_of(BUILT_IN[arm]) if arm in BUILT_IN else ArmSpec(name=arm)


def calculate(arguments):
    output = run_call([CALCULATE], CALCULATE.name, arguments)
    return Call(name=CALCULATE.name, arguments=arguments, output=output)


def trial(problem, text, *calls, arm=None, ending="finished", sample=0, **usage):
    """Each of `calls` is a `Call`, or the arguments of a call of `calculate`."""
    problem = parse_problem(problem) if isinstance(problem, str) else problem
    made = (calculate(each) if isinstance(each, str) else each for each in calls)
    talk = Conversation(
        question=f"What is {problem}?",
        text=text,
        steps=tuple(Step(said="", calls=(call,)) for call in made),
        ending=ending,
        usage=Usage(**usage),
    )
    arm = arm or ("tool" if calls else "plain")
    return grade(TrialKey(arm, problem, sample), spec(arm), talk, Tolerance())


def trials(is_right, cases=25, arms=("plain", "tool"), **usage):
    return [
        trial(each, f"{each.result:f}" if is_right(each, arm) else "7777777", arm=arm, **usage)
        for arm in arms
        for each in Selection(cases=cases).draw()
    ]


def results(found, model="scripted", **about):
    arms = tuple(map(spec, dict.fromkeys(each.arm for each in found)))
    return Results(
        about=About(model=model, **about), tolerance=Tolerance(), arms=arms, trials=found
    )
