"""Trials and results made by hand, and single trials run without pytest."""

from arithmeval.config.parsers import Given
from arithmeval.config.settings import resolve
from arithmeval.conversation.types import Conversation, Step
from arithmeval.core.selection import Selection
from arithmeval.core.tolerance import Tolerance
from arithmeval.grading.grade import grade
from arithmeval.inputs.text import parse_problem
from arithmeval.run.run import Run
from arithmeval.storage.results_file import About, Results
from arithmeval.tools.calculate import calculate


def trial(problem, text, *calls, arm=None, ending="finished"):
    problem = parse_problem(problem) if isinstance(problem, str) else problem
    steps = tuple(Step(said="", calls=(calculate("calculate", each),)) for each in calls)
    talk = Conversation(question=f"What is {problem}?", text=text, steps=steps, ending=ending)
    return grade(problem, arm or ("tool" if calls else "plain"), talk, Tolerance())


def trials(is_right, cases=25):
    return [
        trial(problem, f"{problem.result:f}" if is_right(problem, arm) else "7777777", arm=arm)
        for arm in ("plain", "tool")
        for problem in Selection(cases=cases).draw()
    ]


def results(found, model="scripted", **about):
    return Results(
        about=About(model=model, **about), tolerance=Tolerance(), trials=found, searches=[]
    )


def settings(folder, ini=None, **flags):
    return resolve(Given(flags, folder), Given(ini or {}, folder, is_ini=True))


def ask(folder, problem="3 + 4", arm="plain", **flags):
    run = Run(settings(folder, **{"model": "scripted", "cases": "1", **flags}), announce=print)
    return run.ask(parse_problem(problem), arm, counts=True)
