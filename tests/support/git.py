"""Git repositories for tests, free of the developer's own configuration."""

import os
import subprocess

_ENVIRONMENT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_AUTHOR = "-c", "user.name=test", "-c", "user.email=test@example.invalid"


def git(folder, *words):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")} | _ENVIRONMENT
    done = subprocess.run(
        ["git", *_AUTHOR, *words], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def new_repository(folder):
    folder.mkdir(exist_ok=True)
    git(folder, "init", "--initial-branch=main")
    return folder


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message=A change")
