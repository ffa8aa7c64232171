"""Every option's name and help. pytest loads this in every project, so it imports nothing."""

from typing import NamedTuple


class Option(NamedTuple):
    name: str
    metavar: str | None
    help: str
    repeatable: bool = False

    @property
    def flag(self) -> str:
        return "--arith-" + self.name.replace("_", "-")

    @property
    def key(self) -> str:
        return f"arith_{self.name}"


OPTIONS = (
    Option("model", "NAME", "the model to measure"),
    Option("name", "NAME", "the recording's folder (default: made from the model's name)"),
    Option("mode", "MODE", "replay (default), record what is missing, or ask it all live"),
    Option("base_url", "URL", "the server (default: OPENAI_BASE_URL, else OpenAI)"),
    Option("api", "API", "responses (default) or chat"),
    Option("param", "KEY=VALUE", "a request parameter, such as temperature=0", repeatable=True),
    Option("question", "TEXT", "the question's wording, with {problem} in it"),
    Option("instruction", "TEXT", "how the model is told to reply"),
    Option("note", "KEY=VALUE", "a fact to keep with the recording", repeatable=True),
    Option("cases", "N", "problems for each distribution and operator (default: 25)"),
    Option("seed", "N", "the seed of the problems (default: 0)"),
    Option("digits", "N", "significant digits of an operand, 1 to 17 (default: 4)"),
    Option("sigma", "X", "the spread of gaussian exponents (default: 1.2)"),
    Option("distributions", "A,B", "where operands come from (default: linear,gaussian)"),
    Option("problems", "FILE", "your own problems, as CSV, TSV, JSON Lines or text"),
    Option("rel_tol", "X", "relative tolerance (default: 1e-9, and 1e-6 for division)"),
    Option("abs_tol", "X", "absolute tolerance (default: 0)"),
    Option("cassettes", "DIR", "where recordings lie (default: cassettes)"),
    Option("concurrency", "N", "requests in flight, for the whole run (default: 8)"),
    Option("timeout", "S", "seconds to wait for one reply (default: 300)"),
    Option("max_requests", "N", "a hard cap on requests, for the whole run"),
    Option("search_budget", "N", "requests that one search may spend (default: 200)"),
    Option("price", "MODEL=IN,OUT", "dollars for a million tokens in and out", repeatable=True),
    Option("alpha", "X", "the gate's family-wise rate of false alarms (default: 0.01)"),
    Option("floor", "ARM=X", "an arm's lowest accuracy, such as tool=0.95", repeatable=True),
    Option("results", "FILE", "write the results as JSON"),
    Option("report", "FILE", "write the report as .html or .md", repeatable=True),
    Option("strict", None, "fail on every miss, whether or not the baseline has it"),
)
BY_NAME = {option.name: option for option in OPTIONS}
