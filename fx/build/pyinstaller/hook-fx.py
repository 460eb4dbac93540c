"""Bring the effects and all their kernels. Nothing there imports the tools, so they stay out."""

from PyInstaller import isolated


def library_modules() -> list[str]:
    from fx.build import pyinstaller

    return pyinstaller.library_modules()


hiddenimports = isolated.call(library_modules)
