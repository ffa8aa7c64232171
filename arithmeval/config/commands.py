"""The commands that a run prints. Each keeps the run's selection of tests and its server."""

from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from arithmeval.config.options import BY_NAME, Repeat
from arithmeval.core.credentials import holds_secret
from arithmeval.core.formatting import shown
from arithmeval.core.secrets import shell_join
from arithmeval.storage.names import safe_name


@dataclass(frozen=True, kw_only=True)
class Commands:
    model: str
    name: str
    flags: dict[str, list[str]]
    """The command line's own options, as typed."""
    server: str | None = None
    tests: tuple[str, ...] = ()
    ini_sets_mode: bool = False
    tests_to_record: tuple[str, ...] | None = None
    """In place of `tests`, where recording would run more of those than replay does."""
    uses_run: bool = False
    """Whether the commands are spelled for `arithmeval run`, and not for pytest."""

    def replay(self, *extra: str) -> str:
        if self.ini_sets_mode or self.uses_run:
            extra = "--arith-mode=replay", *extra
        return self._build(Repeat.ALWAYS, *extra)

    def record(self, *extra: str) -> str:
        if not self.uses_run:
            extra = "--arith-mode=record", *extra
        return replace(self, tests=self.tests_to_record or self.tests)._build(Repeat.ONLINE, *extra)

    def live(self) -> str:
        return self._build(Repeat.ONLINE, "--arith-mode=live")

    def resume(self, run: Path) -> str:
        return self._build(Repeat.TO_RESUME, "--arith-mode=live", f"--arith-resume={shown(run)}")

    def promote(self, run: Path, target: Path) -> str:
        """The command that promotes a live run. It names an unusual folder of recordings."""
        words = ["arithmeval", "promote", shown(run)]
        if shown(target.parent) != "cassettes" or "cassettes" in self.flags or self._ini_words():
            words.append(f"--cassettes={shown(target.parent)}")
        return shell_join(words)

    def for_run(self) -> "Commands":
        """The same commands, spelled for `arithmeval run`."""
        return replace(self, uses_run=True)

    def into(self, folder: Path) -> "Commands":
        """The same commands for the recording in another folder."""
        flags = self.flags | {"cassettes": [shown(folder.parent)]}
        return replace(self, name=folder.name, flags=flags)

    def selecting(self, *tests: str) -> "Commands":
        return replace(self, tests=(*self._ini_words(), *tests), tests_to_record=None)

    def without_searches(self, tests: list[str], *, every_one: bool) -> "Commands":
        """The same commands, but the one that records leaves out these searches."""
        words = list(self.tests)
        if self.uses_run and "-m" not in words:
            # Without -m, that command records no search anyway.
            return self
        if not every_one:
            words += (f"--deselect={test}" for test in tests)
        elif "-m" in words:
            place = words.index("-m") + 1
            words[place] = f"({words[place]}) and not search"
        else:
            words += "-m", "not search"
        return replace(self, tests_to_record=tuple(words))

    def for_marker(self, marker: str, *tests: str) -> "Commands":
        """The same commands for the tests with a marker, and no floor that they cannot meet."""
        flags = {name: texts for name, texts in self.flags.items() if name != "floor"}
        return replace(self, flags=flags).selecting("-m", marker, *tests)

    def _ini_words(self) -> list[str]:
        return [word for word in self.tests if word.startswith(("--config-file=", "--override-"))]

    def _build(self, level: Repeat, *extra: str) -> str:
        words = []
        if self.name != safe_name(self.model):
            words += ["--arith-name", self.name]
        for name, texts in self.flags.items():
            option = BY_NAME[name]
            if option.repeat >= level:
                words += [
                    f"{option.flag}={text}" if option.metavar else option.flag for text in texts
                ]
        if self.server and level <= Repeat.ONLINE:
            # A word that is no URL is refused, so the command never goes to another server.
            words.append(f"--arith-base-url={'URL' if holds_secret(self.server) else self.server}")
        words += extra
        if not self.uses_run:
            return shell_join(["pytest", "--arith-model", self.model, *words, *self.tests])
        model = f"--model={self.model}" if self.model.startswith("-") else self.model
        flags = (
            f"--{w.removeprefix('--arith-')}" if w.startswith("--arith-") else w for w in words
        )
        return shell_join(["arithmeval", "run", model, *flags, *self._selection_for_run()])

    def _selection_for_run(self) -> list[str]:
        """The words of `tests` that `arithmeval run` takes. It takes no paths and no ini file."""
        words: list[str] = []
        for word, following in pairwise([*self.tests, ""]):
            if word in ("-k", "-m"):
                words += word, following
            elif word.startswith("--deselect="):
                words.append(word)
        return words
