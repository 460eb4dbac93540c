"""What is said of a kernel's lines and loops, under each compiler."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import fx
from fx import plugins
from fx.build import outline, plugin, remarks
from fx.build.findings import findings_in, findings_of
from fx.registry import CATALOGS

MISTAKES = Path(__file__).parents[1] / "data" / "mistakes.pyx"
EXPECTED = re.compile(r"# (python|loop|vectorised|not vectorised|removed)(, set-up)?: (.*)")


@pytest.mark.parametrize("compiler", [None, "clang"])
def test_each_mistake_is_named_on_its_line(compiler, monkeypatch):
    if compiler:
        if not shutil.which(compiler):
            pytest.skip(f"needs {compiler}")
        monkeypatch.setenv("CC", compiler)
    binary, _ = plugin.build(MISTAKES, plugins.module_name(MISTAKES))
    found = findings_in(remarks.load(binary), MISTAKES)
    lines = enumerate(MISTAKES.read_text("utf-8").splitlines(), 1)
    expected = {number: match for number, line in lines if (match := EXPECTED.search(line))}
    assert {each.line for each in found} == set(expected)
    for number, match in expected.items():
        kind, set_up, words = match.groups()
        kinds = ["vectorised", "not vectorised"] if kind == "loop" else [kind]
        (finding,) = [each for each in found if each.line == number and each.kind in kinds]
        pattern = ".*".join(map(re.escape, words.split(" ... "))).replace(r"\$", "$")
        assert re.search(pattern, " ".join([finding.text, *finding.notes])), finding
        assert finding.set_up == bool(set_up)
    # A Python call in a loop's limit runs before it, and does not keep it from being vectorised.
    limit = [each for each in found if each.code == "for x in range(self.width):"]
    assert sorted("Python" in each.text for each in limit) == [False, True]


def test_the_lessons_remove_one_obstacle_after_another():
    def said(name):
        return "\n".join(each.text for each in findings_of(CATALOGS["blobs"][name]))

    assert said("cython-memoryviews").count("calls Python on every pass: total +=") == 1
    assert "Python" not in said("cython-c-sqrt")
    assert "boundscheck" in said("cython-c-sqrt")
    assert "cdivision" in said("cython-unchecked")
    assert "swap the loops" in said("cython-classic-table")
    assert "not vectorised" not in said("cython-loop-order")


@pytest.mark.parametrize("effect", CATALOGS)
def test_every_cython_implementation_has_findings_and_no_other(effect):
    for record in fx.implementations(effect):
        found = findings_of(record)
        assert bool(found) == (record.backend == "cython"), record.name
        for each in found:
            line = each.path.read_text("utf-8").splitlines()[each.line - 1]
            assert each.code.startswith(line.partition("#")[0].strip()), each


def test_an_outline_survives_a_file_as_windows_saves_it(tmp_path):
    text = "cdef int f(\n\tint a,  # é\n) except? -1:\n\tfor a in b: # hot\n\t\tc = <int>&d[0]\n"
    (tmp_path / "k.pyx").write_text(text, "utf-8-sig", newline="\r\n")
    function, loop, body = outline.read(tmp_path / "k.pyx")
    assert (function.function, function.lines) == ("f", range(1, 4))
    assert (loop.comment, loop.assigns, loop.block) == ("# hot", {"a"}, [body])


@pytest.mark.parametrize(
    ("body", "reason"), [("exp(a[i])", "= exp ("), ("a[i - 1] * 3 + a[i]", "dependence")]
)
def test_the_reason_for_x86_64_is_not_that_of_its_smallest_vectors(tmp_path, body, reason):
    if not (compiler := shutil.which("x86_64-linux-gnu-gcc")):
        pytest.skip("needs GCC for x86-64")
    c_file = tmp_path / "k.c"
    loop = f"void f(double *a, long n) {{ for (long i = 1; i < n; i++) a[i] = {body}; }}"
    c_file.write_text(f'double exp(double);\n/* "k.pyx":7\n */\n{loop}\n', "utf-8")
    flags = ["-O3", "-fno-math-errno", "-mavx2", *remarks.GCC_FLAGS, "-c", "-o", tmp_path / "k.o"]
    said = subprocess.run([compiler, *flags, c_file], capture_output=True, text=True, check=True)
    found = remarks.gather(c_file, said.stderr)["k.pyx"][7]
    assert [reason in words for topic, words in found if topic == "missed"] == [True]
