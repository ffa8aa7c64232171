"""Puts the checkout's own suite into the wheel, for `arithmeval init`."""

import runpy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShipTheSuite(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        # An editable install reads the checkout, and a copy would go stale.
        if version == "editable":
            return
        shipped = runpy.run_path(str(Path(self.root, "arithmeval", "cli", "shipped.py")))
        archive = Path(self._scratch.name, shipped["ARCHIVE"])
        shipped["pack_suite"](archive)
        build_data["force_include"][str(archive)] = f"arithmeval/{archive.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
