"""Puts the checkout's own suite into the wheel, for `arithmeval init`."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShipTheSuite(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads the checkout, and a copy would go stale.
        if version == "editable":
            return
        root = Path(self.root)
        shipped = runpy.run_path(str(root / "arithmeval" / "shipped.py"))
        for path in shipped["suite_files"](root):
            target = f"arithmeval/_suite/{path.relative_to(root).as_posix()}"
            build_data["force_include"][str(path)] = target
