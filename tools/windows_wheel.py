"""Cross-build a wheel for a 64-bit Windows Python with mingw-w64, for `make windows`."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click

COMPILER = "x86_64-w64-mingw32-gcc"
#: What OpenMP needs at run time, and Windows does not have.
RUNTIME_DLLS = "libgomp-1.dll", "libwinpthread-1.dll", "libgcc_s_seh-1.dll"


@click.command()
@click.argument("home", type=click.Path(exists=True, resolve_path=True, path_type=Path))
def main(home: Path) -> None:
    """HOME is the folder that holds python.exe and include/."""
    if not shutil.which(COMPILER):
        raise click.ClickException(f"{COMPILER} is not on PATH: install mingw-w64")
    dlls = [path for path in home.glob("python3*.dll") if re.fullmatch(r"python3\d+", path.stem)]
    if len(dlls) != 1 or not (home / "include" / "Python.h").exists():
        raise click.ClickException(f"{home} must hold one python3NN.dll, and include/Python.h")
    tag = dlls[0].stem.replace("python", "cp")
    cross = {
        "_PYTHON_HOST_PLATFORM": "win-amd64",
        "SETUPTOOLS_EXT_SUFFIX": f".{tag}-win_amd64.pyd",
        "CC": COMPILER,
        "CFLAGS": shlex.join(["-DNDEBUG", "-DMS_WIN64", f"-I{home / 'include'}"]),
        "LDSHARED": shlex.join([COMPILER, "-shared", "-s", str(dlls[0])]),
    }
    with tempfile.TemporaryDirectory() as folder:
        run("build", "--no-isolation", "--outdir", folder, **cross)
        tags = "--python-tag", tag, "--abi-tag", tag
        run("wheel", "tags", "--remove", *tags, *Path(folder).glob("*.whl"))
        folders = os.pathsep.join(str(runtime_dll(name).parent) for name in RUNTIME_DLLS)
        run(
            "delvewheel", "repair", "--add-path", folders, "-w", "dist", *Path(folder).glob("*.whl")
        )


def runtime_dll(name: str) -> Path:
    return Path(subprocess.check_output([COMPILER, f"-print-file-name={name}"], text=True).strip())


def run(module: str, *words: str | Path, **variables: str) -> None:
    command = [sys.executable, "-m", module, *words]
    if subprocess.run(command, env=os.environ | variables, check=False).returncode:
        raise click.ClickException(f"{module} failed")


if __name__ == "__main__":
    main()
