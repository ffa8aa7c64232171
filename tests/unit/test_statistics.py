from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from arithmeval.core.trial import Trial
from arithmeval.stats import summary
from arithmeval.stats.comparison import compare
from arithmeval.stats.intervals import independent_difference, paired_difference, wilson
from arithmeval.stats.paired import Table, holm
from arithmeval.stats.strictness import curves
from tests.support.trials import trial, trials

counts = st.integers(0, 30) | st.integers(0, 50_000)
scores = st.tuples(counts, counts).filter(any).map(lambda pair: (pair[0], sum(pair)))


@given(scores)
def test_wilson(score):
    assert wilson(*score)[1:] == pytest.approx(proportion_confint(*score, method="wilson"))


@given(scores, scores)
def test_independent_difference(one, other):
    theirs = confint_proportions_2indep(*one, *other, method="newcomb")
    assert independent_difference(wilson(*one), wilson(*other))[1:] == pytest.approx(theirs)


@given(scores)
def test_mcnemar(flips):
    lost, total = flips
    table = Table(both=5, lost=lost, gained=total - lost, neither=5)
    assert table.p_drop == pytest.approx(binomtest(lost, total, alternative="greater").pvalue)
    assert table.p_two_sided == pytest.approx(mcnemar([[5, lost], [total - lost, 5]]).pvalue)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=14))
def test_holm(p_values):
    assert holm(p_values) == pytest.approx(list(multipletests(p_values, method="holm")[1]))


@pytest.mark.parametrize("shares", [(0.5, 0.2, 0.1, 0.2), (0.1, 0.5, 0.02, 0.38)])
def test_the_paired_interval_covers_the_true_difference(shares):
    rng, covered = Random(0), 0
    for _ in range(2000):
        drawn = Counter(rng.choices(["both", "gained", "lost", "neither"], shares, k=100))
        _, low, high = paired_difference(
            **{"both": 0, "gained": 0, "lost": 0, "neither": 0} | drawn
        )
        covered += low <= shares[1] - shares[2] <= high
    assert 0.935 < covered / 2000 < 0.97


def test_errors_count_in_nothing():
    right = trial("1 + 1", "2")
    found = [right, Trial.errored(right.key._replace(arm="tool"), "down")]
    assert (summary.score(found), summary.tool_effect(found)) == ((1, 1), None)
    assert [each.arm for each in compare(found, found, alpha=0.01).slices] == ["plain"]


def test_a_rise_is_no_drop():
    weak, strong = trials(lambda problem, _: problem.operator != "*"), trials(lambda *_: True)
    assert not compare(weak, strong, alpha=0.01).drops
    assert ("tool", "multiply") in [
        (s.arm, s.label) for s in compare(strong, weak, alpha=0.01).drops
    ]


def test_accuracy_against_tolerance():
    shares = curves([trial("1000 + 0.5", "1000.55")])
    assert shares["plain"] == [1] * 4 + [0] * 9
    assert shares["repeat the larger operand"] == [1] * 3 + [0] * 10
    assert not any(shares["answer 0"])
