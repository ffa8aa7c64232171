"""Which problems a run asks."""

from dataclasses import dataclass, replace

from arithmeval.core.errors import BadInput
from generators import Distribution, Problem, draw_problems
from generators.distributions import DEFAULT_DIGITS, DEFAULT_SIGMA


@dataclass(frozen=True, kw_only=True)
class Selection:
    """`file` is the name of the user's own file, whose problems replace the drawn ones."""

    seed: int = 0
    cases: int = 25
    digits: int = DEFAULT_DIGITS
    sigma: float = DEFAULT_SIGMA
    distributions: tuple[str, ...] = ("linear", "gaussian")
    file: str | None = None

    def sources(self) -> list[Distribution]:
        try:
            return [Distribution(name, self.digits, self.sigma) for name in self.distributions]
        except ValueError as error:
            raise BadInput(f"--arith-distributions: {error}") from None

    def draw(self) -> list[Problem]:
        problems: list[Problem] = []
        for source in self.sources():
            try:
                problems += draw_problems(source, seed=self.seed, cases=self.cases)
            except (ValueError, TypeError, ArithmeticError) as error:
                raise BadInput(f"--arith-distributions: {source.name}: {error}") from None
        return problems

    def extends(self, other: "Selection") -> bool:
        """Whether this is a larger draw of the same kind, or a newer file in place of a file."""
        if self.file or other.file:
            return bool(self.file and other.file)
        same_draw = replace(self, cases=other.cases, distributions=other.distributions) == other
        wider = set(self.distributions) >= set(other.distributions)
        return same_draw and wider and self.cases >= other.cases

    def describe(self) -> str:
        if self.file:
            return f"from {self.file}"
        sigma = f", σ {self.sigma:g}" if "gaussian" in self.distributions else ""
        return (
            f"{', '.join(self.distributions)}; {self.cases} for each distribution and operator; "
            f"seed {self.seed}, {self.digits} digits{sigma}"
        )
