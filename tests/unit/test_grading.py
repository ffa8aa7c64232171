from decimal import Decimal

import pytest

from arithmeval.core.arm import ArmSpec
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.tool import Call
from arithmeval.core.trial import Conversation, Trial, TrialKey
from arithmeval.grading.causes import first_wrong_call, rounded_by_server
from arithmeval.grading.grade import grade, regrade
from generators import Problem, Question
from tests.support.server import call
from tests.support.trials import calculate, results, trial


@pytest.mark.parametrize(
    ("problem", "text", "cause"),
    [
        ("2 / 3", "0.6666667", None),
        ("2 / 3", "0.667", "rounded"),
        ("1.111 * 1.111", "1.23432", "rounded"),
        ("3 - 5", "2", "sign"),
        ("12 * 0.5", "60", "magnitude"),
        ("1000 + 0.001", "1000", "dropped_operand"),
        ("221 * 645", "142245", "digits"),
        ("5 - 5", "0", None),
        ("5 - 5", "1e-30", "digits"),
        ("2 + 2", "1e999999999", "digits"),
        ("2 + 2", "7" * 5000, "digits"),
        ("2 + 2", " ", "empty"),
        ("2 + 2", "Ask a teacher.", "no_number"),
        ("2 + 0", 'calculate(2, 0, "+")', "leaked_call"),
    ],
)
def test_causes_without_the_tool(problem, text, cause):
    graded = trial(problem, text)
    assert (graded.cause, graded.correct) == (cause, cause is None)


@pytest.mark.parametrize(
    ("calls", "text", "cause"),
    [
        ([], "5", "tool_not_called"),
        ([], "6.125", None),
        (["{"], "5", "bad_call"),
        ([call(8.125, "+", 2)], "10.125", "wrong_operator"),
        ([call(8.12, "-", 2)], "6.12", "wrong_operand"),
        ([call(2, "-", 8.125)], "-6.125", "swapped_operands"),
        ([call(8.125, "-", 2)], "6.1", "result_rounded"),
        ([call(8.125, "-", 2)], "9", "result_ignored"),
        ([call(8.125, "+", -2)], "9", "result_ignored"),
        (["{", call(8.125, "-", 2)], "9", "result_ignored"),
    ],
)
def test_causes_with_the_tool(calls, text, cause):
    assert trial("8.125 - 2", text, *calls, arm="tool").cause == cause


@pytest.mark.parametrize(
    ("text", "digits"), [("142545", 6), ("142500", 4), ("140000", 2), ("-142545", 0)]
)
def test_correct_digits(text, digits):
    assert trial("221 * 645", text).correct_digits == digits


def test_the_edges_of_a_tolerance():
    around = Tolerance(relative=Decimal("0.01")).around(Decimal(-100))
    assert [each == around for each in (-101, -99, -98.999, None)] == [True, True, False, False]
    assert Decimal("0.5") == Tolerance(absolute=Decimal("0.5")).around(Decimal(0))


@pytest.mark.parametrize(
    ("arguments", "output"),
    [
        (call(0.1, "+", 0.2), "0.3"),
        (call('"3"', "+", '"1"'), "4"),
        (call("12345678901234567", "*", "1e-20"), "0.00012345678901234567"),
        (call(1, "/", 3), "0." + "3" * 20),
    ],
)
def test_the_calculator(arguments, output):
    assert calculate(arguments).output == output


@pytest.mark.parametrize("first", ["true", "null", "NaN", '"NaN"', "1e999999999", "[1]", '"one"'])
def test_the_calculators_errors_never_change_since_recordings_hold_them(first):
    output = calculate(call(first, "+", 1)).output
    assert output == "Error: first must be a number of ordinary size."


@pytest.mark.parametrize(
    ("output", "text", "cause"),
    [
        ("$1,230.00", "1111", "result_ignored"),
        ('{"fee": 30, "rows": [{"balance": 1230.0}]}', "30", "result_ignored"),
        ('{"balance": "\\u20ac1,230.00"}', "30", "result_ignored"),
        ("The balance is 1260.", "1260", "wrong_result"),
        ("", "1260", "wrong_result"),
        ("Error: 1230 is too large.", "1260", "bad_call"),
    ],
)
@pytest.mark.parametrize("name", ["ledger", "calculate"])
def test_causes_with_any_tool(name, output, text, cause):
    made = Call(name=name, arguments='{"formula": "=A1"}', output=output)
    assert trial("1260 - 30", text, made).cause == cause


def test_a_users_own_calculate_is_judged_by_its_output():
    made = Call(name="calculate", arguments=call(1260, "-", 30), output="1290")
    assert trial("1260 - 30", "1290", made).cause == "wrong_result"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<|tool_call>call:ledger{amount:58}<tool_call|>", "leaked_call"),
        ('{"name": "ledger", "arguments": {"amount": 58}}', "leaked_call"),
        ('I will use ledger("=A1").', "leaked_call"),
        ('<ledger amount="58"/>', "leaked_call"),
        ("<think>ledger(amount=58)</think>", "empty"),
        ("Ask the ledger.", "no_number"),
    ],
)
def test_a_leaked_call_of_any_tool(text, cause):
    arm = ArmSpec(name="bot", tools=({"name": "ledger"},))
    talk = Conversation(question="", text=text)
    assert grade(TrialKey("bot", Problem(1, "+", 1)), arm, talk, Tolerance()).cause == cause


@pytest.mark.parametrize(
    ("first", "rounded"),
    [
        ("98765432109876540", True),
        ("98765432109876544", True),
        ("9.876543210987654e+16", True),
        ("98765432109876543", False),
        ("98765432109876000", False),
        ('"98765432109876540"', False),
    ],
)
def test_an_operand_that_passed_through_a_float(first, rounded):
    assert rounded_by_server(trial("98765432109876543 - 2", "1", call(first, "-", 2))) == rounded


def test_regrading_keeps_errors_and_changes_outcomes():
    error = Trial.errored(TrialKey("plain", Problem(1, "+", 1)), "down")
    loose = Tolerance(relative=Decimal("0.01"))
    again = regrade(results([trial("2 / 3", "0.667"), trial("2 * 3", "7"), error]), loose)
    assert [each.outcome for each in again.trials] == ["correct", "wrong", "error"]
    assert again.tolerance == loose


@pytest.mark.parametrize(
    ("problem", "text", "cause"),
    [
        ("2 + 3 * 4", "-14", "sign"),
        ("2 + 3 * 4", "4", "dropped_operand"),
        ("2 + 3 * 4", "20", "digits"),
        (Question("3 crates of 17 jars?", 51), "17", "digits"),
        (Question("3 crates of 17 jars?", 51), "510 jars", "magnitude"),
        (Question("What percent is 1 of 4?", 25), "25%", None),
        (Question("What share is 1 of 4?", "0.25"), "25%", None),
        ("100 / 4", "25%", "magnitude"),
    ],
)
def test_causes_for_expressions_and_questions(problem, text, cause):
    assert trial(problem, text).cause == cause


def test_calculate_on_a_question_in_words():
    asked = Question("3 crates of 17 jars?", 51)
    assert trial(asked, "20", call(3, "+", 17)).cause == "wrong_result"
    assert trial(asked, "20", call(3, "*", 17)).cause == "result_ignored"


@pytest.mark.parametrize(
    ("problem", "calls", "blamed"),
    [
        ("2 + 3 * 4", ["2 + 3", "5 * 4"], 0),
        ("2 + 3 * 4", ["3 * 4", "2 - 12"], 1),
        ("2 + 3 * 4", ["3 * 4"], None),
        ("2 + 3 * 4", ["3 + 4", "3 * 4", "2 * 12"], 2),
        ("(5 - 8) * 7", ["8 - 5", "3 * 7"], 0),
        ("50 - 7 - 9 + 1", ["7 + 9", "50 - 16", "34 - 1"], 2),
        ("60 / 4 * 7", ["60 * 7", "420 * 4"], 1),
        ("1200 * (1 + 0.05) - 30", ["1200 * 0.05", "1200 + 60", "1260 + 30"], 2),
        ("2 / 3 * 5 + 1", ["2 / 3", "0.6666667 * 5", "3.3333335 - 1"], 2),
        ("2 / 3 * 5 + 1", ["2 / 3", "0.67 * 5", "3.35 + 1"], 1),
    ],
)
def test_the_first_wrong_call_in_an_expression(problem, calls, blamed):
    missed = trial(problem, "777", *(call(*each.split()) for each in calls))
    made = missed.conversation.calls
    assert missed.cause == "wrong_step"
    wrong = first_wrong_call(missed.problem, missed.conversation)
    assert wrong is (None if blamed is None else made[blamed])
