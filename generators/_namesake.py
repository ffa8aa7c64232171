"""Other projects have a `generators` too, and installing this one must not hide theirs."""

import sys
from importlib.util import module_from_spec
from pathlib import Path


def give_way() -> bool:
    """Load a project's own `generators` in place of this one, if there is one.

    An editable install comes after site-packages, so Python alone would never reach it.
    """
    if Path(__file__).parents[1].name not in ("site-packages", "dist-packages"):
        return False
    elsewhere = [entry for entry in sys.path if not Path(entry, "arithmeval").is_dir()]
    for finder in sys.meta_path:
        spec = finder.find_spec("generators", elsewhere) if hasattr(finder, "find_spec") else None
        if spec and spec.loader and spec.origin:
            sys.modules["generators"] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
            return True
    return False
