"""Whole runs made up for tests of the scorecard and the page."""

from generators import Template
from tests.support.trials import results, trial


def hundred_templates():
    """Four draws of each. Shop 71 has none right, shop 40 has one, and shop 5 has two."""
    right = {71: 0, 40: 1, 5: 2}
    found = []
    for shop in range(100):
        text = f"Shop {shop} sells {{n:2..40}} crates at ${{p:10..99}} each. What do they cost?"
        for place, question in enumerate(Template(text, "n * p").draw(4, seed=0)):
            found.append(
                trial(question, f"{question.result:f}" if place < right.get(shop, 4) else "1")
            )
    return results(found)
