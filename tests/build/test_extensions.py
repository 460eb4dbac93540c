"""The flags for machines that the tests do not run on."""

import runpy
import shutil
import subprocess
import sysconfig

import pytest

from fx.build import extensions


def build_for(monkeypatch, platform, archflags=""):
    monkeypatch.setattr(sysconfig, "get_platform", lambda: platform)
    monkeypatch.setenv("ARCHFLAGS", archflags)
    return runpy.run_path(extensions.__file__)


@pytest.mark.parametrize(
    ("platform", "archflags", "twins"),
    [
        ("linux-x86_64", "", True),
        ("linux-aarch64", "", False),
        ("win-amd64", "", True),
        ("win-arm64", "", False),
        ("macosx-11.0-universal2", "", True),
        ("macosx-11.0-universal2", "-arch arm64", False),
        ("macosx-11.0-arm64", "-arch arm64 -arch x86_64", True),
    ],
)
def test_twins_are_built_wherever_there_is_x86_64(monkeypatch, platform, archflags, twins):
    assert build_for(monkeypatch, platform, archflags)["X86_64"] == twins


@pytest.mark.skipif(not shutil.which("clang"), reason="needs clang")
@pytest.mark.parametrize("half", ["x86_64", "arm64"])
def test_a_universal_build_uses_avx2_on_its_x86_64_half_only(monkeypatch, half):
    build = build_for(monkeypatch, "macosx-11.0-universal2")
    program = build["ASK_FOR_AVX2"] + "int ask(void) { return FX_HAS_AVX2; }\n"
    program += "void twice(float *a) { for (int i = 0; i < 64; i++) a[i] *= 2; }"
    command = ["clang", "--target=x86_64-apple-macos11", "-arch", half, *build["AVX2_FLAGS"]]
    command += ["-O3", "-S", "-o", "-", "-xc", "-"]
    code = subprocess.run(command, input=program, capture_output=True, text=True, check=True).stdout
    assert ["ymm" in code, "cpu_model" in code] == [half == "x86_64"] * 2
