"""What the plugin costs a project that does not use it. Run as `python -m benchmarks.unrelated`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 40
WITHOUT = {
    "arithmeval's plugin": ["arithmeval.plugin"],
    "it and the plugins of its dependencies": [
        *("arithmeval.plugin", "anyio", "hypothesispytest", "xdist", "xdist.looponfail")
    ],
}


def milliseconds(folder: str, blocked: list[str]) -> float:
    command = [sys.executable, "-m", "pytest", "-q", *(f"-pno:{name}" for name in blocked)]
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return 1000 * (time.perf_counter() - started)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_one.py").write_text("def test_one():\n    pass\n")
        choices = [[], *WITHOUT.values()]
        rounds = [[milliseconds(folder, blocked) for blocked in choices] for _ in range(RUNS)]
    whole, *others = map(min, zip(*rounds, strict=True))
    print(f"One empty test takes {whole:.0f} ms, at best of {RUNS}. Of that:")
    for label, rest in zip(WITHOUT, others, strict=True):
        print(f"  {whole - rest:4.0f} ms for {label}")


if __name__ == "__main__":
    main()
