"""Finding what `--arith-against` names: a run on disk, or a git ref's copy of the recording."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from arithmeval.config.settings import Settings
from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import shown
from arithmeval.storage.recording import MANIFEST, RESULTS

_COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_NEEDS_HISTORY = re.compile(r"[0-9a-f]{7,39}|.*[~^].*")
_BRANCH_OR_TAG = re.compile(r"\w[\w./+@-]*")
# With these, unpacking makes only plain files, and writes nothing into the repository.
_UNPACKING = ("core.symlinks=false", "core.splitIndex=false", "core.sparseCheckout=false")


class _GitFailed(Exception):
    """Holds what git said."""


@contextmanager
def open_base(text: str, settings: Settings) -> Iterator[Path | None]:
    """Give the path of the run that `text` names, or None if a git ref lacks the recording.

    A ref's copy lies in a temporary folder. The working tree and the index are not touched.
    """
    start = Path.cwd() if "against" in settings.commands.flags else settings.root
    path = start / os.path.expanduser(text)
    # A folder that is no run, such as docs/, must not hide a branch of the same name.
    if any(map(os.path.isfile, (path, path / MANIFEST, path / RESULTS))):
        yield path
        return
    recording = settings.folder.resolve()
    try:
        nearest = next(folder for folder in recording.parents if folder.is_dir())
        repository = Path(_git(nearest, "rev-parse", "--show-toplevel")).resolve()
    except _GitFailed as error:
        raise BadInput(
            f"--arith-against: {text!r} is not a recording or a results file, and git cannot look "
            f"for it as a ref of {shown(settings.folder)}: {error}"
        ) from None
    commit = _find_commit(repository, text)
    with TemporaryDirectory(prefix="arithmeval-base-") as scratch:
        try:
            copy = _unpack(repository, commit, recording.relative_to(repository), Path(scratch))
        except _GitFailed as error:
            raise BadInput(f"--arith-against: git cannot read {text!r}: {error}") from None
        yield copy


def _find_commit(repository: Path, ref: str) -> str:
    try:
        commit = _git(repository, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except _GitFailed:
        commit = ""
    if _COMMIT_ID.fullmatch(commit):
        return commit
    message = f"--arith-against: {ref!r} is not a git ref here, nor a recording or a results file."
    if command := _command_to_fetch(repository, ref):
        message += f" If this clone has not fetched it: {shlex.join(command)}"
    raise BadInput(message)


def _command_to_fetch(repository: Path, ref: str) -> list[str]:
    """The command that brings a ref into this clone. Empty if none could."""
    if not (remotes := _git(repository, "remote").split()):
        return []
    shallow = _git(repository, "rev-parse", "--is-shallow-repository") == "true"
    fetch = ["git", "fetch", "--depth=1"] if shallow else ["git", "fetch"]
    remote = "origin" if "origin" in remotes else remotes[0]
    if _COMMIT_ID.fullmatch(ref):
        return [*fetch, remote, ref]
    if _NEEDS_HISTORY.fullmatch(ref):
        every_branch = f"+refs/heads/*:refs/remotes/{remote}/*"
        return ["git", "fetch", "--unshallow", remote, every_branch] if shallow else []
    if not _BRANCH_OR_TAG.fullmatch(ref):
        return []
    prefix, _, branch = ref.partition("/")
    if prefix in remotes and branch:
        return [*fetch, prefix, f"+refs/heads/{branch}:refs/remotes/{ref}"]
    return [*fetch, remote, f"{ref}:{ref}"]


def _unpack(repository: Path, commit: str, recording: Path, scratch: Path) -> Path | None:
    """Check one folder out through an index of its own.

    `git archive` would be shorter, but it skips files that are marked `export-ignore`.
    """
    folder = recording.as_posix()
    if not _git(repository, "--literal-pathspecs", "ls-tree", commit, "--", f"{folder}/{MANIFEST}"):
        return None
    index, tree = scratch / "index", scratch / "tree"
    config = [word for setting in _UNPACKING for word in ("-c", setting)]
    _git(repository, *config, "read-tree", f"--prefix={folder}/", f"{commit}:{folder}", index=index)
    _git(repository, *config, "checkout-index", "--all", f"--prefix={tree}/", index=index)
    return tree / recording


def _git(folder: Path, *words: str, index: Path | None = None) -> str:
    environment = os.environ | {"GIT_INDEX_FILE": str(index)} if index else None
    try:
        done = subprocess.run(
            ["git", *words],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except FileNotFoundError:
        raise _GitFailed("git is not installed") from None
    if done.returncode:
        raise _GitFailed(os.fsdecode(done.stderr).strip().removeprefix("fatal: "))
    return os.fsdecode(done.stdout).rstrip("\n")
