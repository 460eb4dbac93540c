"""The `fx` command starts here, outside the package, because importing that loads its binaries.

In a checkout they may be stale, missing or broken, so they are rebuilt first.
"""

import sys
from importlib.util import find_spec, module_from_spec

#: The commands that time the working tree.
TIMING = ("race", "view", "compare", "explain")


def main() -> None:
    words = sys.argv[1:]
    if words and words[0] in TIMING and "fx" not in sys.modules:
        _import_rebuilt()
    from fx import cli

    cli.main()


def _import_rebuilt() -> None:
    spec = find_spec("fx")
    assert spec and spec.loader
    # Entered but not yet run, the package lends its build tools without loading a kernel.
    package = sys.modules["fx"] = module_from_spec(spec)
    from fx.build import checkout, process

    try:
        checkout.rebuild()
    except process.BuildError as error:
        sys.exit(f"fx: {error}")
    except KeyboardInterrupt:
        print("fx: interrupted", file=sys.stderr)
        sys.exit(130)
    spec.loader.exec_module(package)
