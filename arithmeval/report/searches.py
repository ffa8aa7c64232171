"""What a run's searches found."""

from arithmeval.core.formatting import count
from arithmeval.core.results import Results, Search
from arithmeval.core.trial import Trial
from arithmeval.report import story
from arithmeval.report.cells import one_line
from arithmeval.report.document import Block, Grid, Verbatim
from generators import complexity

_LONGEST_EXAMPLE = 200
_LOOKS_FOR = {
    "smallest_miss": "a wrong answer",
    "smallest_values": "the simplest numbers in a template that get a wrong answer",
    "swapped": "an answer that changes when the operands change places",
    "point_moved": "an answer that does not follow when the first operand's decimal point moves",
}


def brief(found: list[Search]) -> list[Block]:
    """How many found a miss, and each arm's smallest."""
    if not found:
        return []
    missed = sum(bool(each.smallest) for each in found)
    line = f"Searches: {missed} of {len(found)} found a miss"
    if failed := sum(bool(each.error) for each in found):
        line += f"; {failed} ended by an error"
    if spent := sum(each.out_of_budget for each in found):
        line += f"; {spent} used up their budget"
    blocks: list[Block] = [f"{line}. Add -v to see each."]
    # Where two answers only disagree, neither need be wrong, so both problems are given.
    smallest = {each.arm: each.smallest for each in found if each.smallest}
    smallest |= {arm: each.smallest[:1] for arm, each in smallest_by_arm(found).items()}
    for arm, trials in smallest.items():
        blocks.append(f"  Smallest in the {arm} arm: {_example(trials)}")
    return blocks


def in_full(results: Results) -> list[Block]:
    """Each search in a line, and the conversation of each arm's smallest miss."""
    if not results.searches:
        return []
    blocks: list[Block] = [search_grid(results.searches), *legend(results.searches), ""]
    for arm, search in smallest_by_arm(results.searches).items():
        blocks.append(f"In the {arm} arm, from {short_name(search)}:")
        blocks.append(Verbatim(story.tell_search(search, results.tolerance)))
    return blocks


def search_grid(found: list[Search]) -> Grid:
    rows = [[short_name(each), _outcome(each)] for each in found]
    return Grid([["search", "smallest miss, and the first found"], *rows])


def legend(found: list[Search]) -> list[str]:
    """What the names in the grid mean."""
    tests = dict.fromkeys(short_name(each).partition("[")[0] for each in found)
    return [
        "A search is named after its test. The brackets give its arm and its kind of problem.",
        *(f"{test} looks for {_LOOKS_FOR[test]}." for test in tests if test in _LOOKS_FOR),
    ]


def short_name(search: Search) -> str:
    return search.name.rpartition("::")[2].removeprefix("test_")


def smallest_by_arm(found: list[Search]) -> dict[str, Search]:
    missed = [each for each in found if each.smallest and not each.smallest[0].correct]
    missed.sort(key=lambda each: (complexity(each.smallest[0].problem), len(each.smallest)))
    return dict(sorted({each.arm: each for each in reversed(missed)}.items()))


def _outcome(search: Search) -> str:
    spent = f"{count(search.asked, 'problem')} asked"
    if search.out_of_budget:
        spent += ", budget spent"
    if search.error:
        spent += f", ended by an error: {search.error}"
    if not search.smallest:
        return f"no miss ({spent})"
    # Two versions of a question would make the row too long to read.
    if search.first in (search.smallest, ()) or not search.smallest[0].problem.terms:
        return f"{_example(search.smallest)} ({spent})"
    return f"{_example(search.smallest)}, from {_example(search.first)} ({spent})"


def _example(trials: tuple[Trial, ...]) -> str:
    """Arithmetic as it stands, and a question in quotation marks."""
    text = one_line(story.example(trials), _LONGEST_EXAMPLE)
    return text if trials[0].problem.terms else f"“{text}”"
