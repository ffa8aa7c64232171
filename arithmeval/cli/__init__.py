"""The `arithmeval` command. Each subcommand imports its own work, so that all start quickly."""

import argparse
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from arithmeval.config.options import BY_NAME
from arithmeval.core.errors import BadInput, Unmeasured, require_own_generators

ASK_OPTIONS = (
    *("model", "name", "base_url", "api", "param", "question", "instruction"),
    *("system", "rel_tol", "abs_tol", "cassettes", "timeout"),
)
_RUN = "a results file, or a recording's folder"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}. See `{self.prog} --help`.")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        print(f"arithmeval {version('arithmeval')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="arithmeval",
        description="Measures a language model's arithmetic, with and without tools. "
        "The measuring itself is done by `pytest`.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    ask = command("ask", "put one problem to a model, and print the conversation")
    ask.add_argument("problem", nargs="+", help='such as "221 * 645"')
    arm = ask.add_mutually_exclusive_group()
    arm.add_argument("--arm", default="tool", help="built in or your own (default: %(default)s)")
    arm.add_argument(
        "--no-tool", dest="arm", action="store_const", const="plain", help="the same as --arm plain"
    )
    _add_options(ask, ASK_OPTIONS)
    mode_help = "replay, record or live (default: live if a model and a server are given)"
    ask.add_argument("--mode", "--arith-mode", help=mode_help)

    report = command("report", "write a report on runs, or on a history of nights")
    report.add_argument("runs", nargs="+", type=Path, metavar="RUN", help=f"{_RUN}, or a history's")
    _add_options(report, ["price"])
    report.add_argument(
        "-o",
        "--output",
        type=Path,
        default="report.html",
        help=".html, .md or .csv (default: %(default)s)",
    )

    compare = command("compare", "rank runs, and pair them problem by problem")
    compare.add_argument("before", type=Path, metavar="A", help=_RUN)
    compare.add_argument(
        "after",
        nargs="+",
        type=Path,
        metavar="B",
        help="others, whose losses and gains are counted",
    )
    compare.add_argument("--markdown", action="store_true", help="print Markdown")
    compare.add_argument("-o", "--output", type=Path, help="write Markdown to this file")
    _add_options(compare, ["alpha", "price"])

    plot = command("plot", "draw the operands' distributions, or the accuracy of a run")
    plot.add_argument("run", nargs="?", type=Path, metavar="RUN", help=_RUN)
    plot.add_argument(
        "-o", "--output", type=Path, help=".png or .svg (default: operands.png or accuracy.png)"
    )
    _add_options(plot, ["seed", "sigma"])

    promote = command("promote", "make a live run the recording that it was compared with")
    promote.add_argument("run", type=Path, metavar="RUN", help="a folder under runs/")
    name_help = "the recording to replace (default: the one that the run was compared with)"
    promote.add_argument("--name", "--arith-name", help=name_help)
    _add_options(promote, ["cassettes"])
    force_help = "even if trials or searches are lost, or the model is another"
    promote.add_argument("--force", action="store_true", help=force_help)

    init = command("init", "write a ready suite into a folder, overwriting nothing")
    init.add_argument("folder", type=Path, metavar="DIR", help="made if it is not there")
    init.add_argument("--bare", action="store_true", help="leave out the shipped recordings")
    return parser


def _add_options(parser: argparse.ArgumentParser, names: Sequence[str]) -> None:
    """Each takes pytest's spelling too, so that flags can be pasted from one to the other."""
    for name in names:
        option = BY_NAME[name]
        short = option.flag.replace("arith-", "")
        action = "append" if option.repeatable else "store"
        parser.add_argument(short, action=action, metavar=option.metavar, help=option.help)
        parser.add_argument(option.flag, action=action, dest=name, help=argparse.SUPPRESS)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] == ["ask"]:
        # With a space before it, argparse does not take -5+3 for an option.
        words = [f" {word}" if re.match(r"-[\d.(]", word) else word for word in words]
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")
    try:
        arguments = _parser().parse_args(words or ["--help"])
        if arguments.command != "init":
            require_own_generators()
        import_module(f"{__name__}.{arguments.command}").run(arguments)
    except (BadInput, Unmeasured, OSError) as error:
        from arithmeval.report.document import Verbatim, as_text

        print(as_text([Verbatim(f"arithmeval: {error}")]), file=sys.stderr)
        return 2 if isinstance(error, Unmeasured) else 4
    except KeyboardInterrupt:
        return 2
    return 0
