"""What Cython and the C compiler made of each line of a module.

The build saves this beside the module's binary, so that explaining it later compiles nothing.
Cython's own annotation page leaves out .pxd files. So this reads what that page is made from: the
generated C, in which a comment names the source line of each statement.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

#: What is known of a line, and the variable or the compiler's words that go with it.
type Topic = Literal[
    "python",  # It calls Python's C API.
    "object",  # It uses this variable, which is a Python object.
    "global",  # It looks up this Python global.
    "gil",  # It takes the GIL to ask whether a function raised.
    "check",  # It may raise: "index", "division" or "call".
    "wraparound",  # It tests whether an index is negative.
    "slice",  # It makes a memoryview, and counts a reference.
    "strided",  # It indexes this view, which has no contiguous axis.
    "fortran",  # It indexes this view, whose first axis is the contiguous one.
    "sum",  # It adds to this floating-point variable.
    "widened",  # It takes the `sqrt` of a float, in double precision.
    "vectorised",  # A copy of its loop was vectorised, at this width.
    "missed",  # A copy of its loop was not, for this reason.
]
type Remark = tuple[Topic, str]
#: By file, as Cython names it, and by line.
type Remarks = dict[str, dict[int, list[Remark]]]

GCC_FLAGS = ["-fopt-info-vec-optimized-missed-internals"]
CLANG_FLAGS = [
    *(f"-R{kind}=loop-vectorize" for kind in ("pass", "pass-missed", "pass-analysis")),
    "-fno-caret-diagnostics",
]

_MESSAGE = re.compile(r"^(.+?):(\d+):\d+: (?:optimized|missed|remark): +(.*?)(?: \[-R.*)?$", re.M)
_REASON = re.compile(r"(loop )?not vectorized[:,] (?!no vectype|unsupported data-type|no grouped)")
_SOURCE_LINE = re.compile(r'\s*/\* "(.+\.(?:pyx|pxd|pxi|py))":(\d+)$')
_QUOTED_FOR = re.compile(r" \* +for .*# <{14}$")
_DECLARATION = re.compile(r"\b(PyObject \*|float |double )__pyx_[vt]_(\w+)")
#: A view's last axis, and the C expression for the view.
_INDEXING = re.compile(r"/\* dim=(\d+) \*/.*?([\w.>-]+)\.data\b")
_SIGNS: list[tuple[Topic, str, re.Pattern[str]]] = [
    (
        "python",
        "",
        re.compile(
            r"\b(?:__Pyx_(?:X?GOTREF|[GS]etItem\w*|Py(?!GILState|Err|Thread)\w+)"
            r"|Py(?:Object|Number|Dict|List|Float|Long)_\w+)\("
        ),
    ),
    ("global", r"\1", re.compile(r"__Pyx_GetModuleGlobalName\(.*?__pyx_n_[a-z]+_(\w+)")),
    ("gil", "", re.compile(r"unlikely\(__Pyx_ErrOccurredWithGIL\(\)\)")),
    ("check", "index", re.compile(r"__Pyx_RaiseBufferIndexError|PyExc_IndexError")),
    ("check", "division", re.compile(r"PyExc_ZeroDivisionError")),
    ("check", "call", re.compile(r"\b__pyx_(?:fuse_\w+?)?f_\w+\(.*__PYX_ERR")),
    ("wraparound", "", re.compile(r"__pyx_t_\d+ \+= \S+\.shape\b")),
    ("slice", "", re.compile(r"__PYX_INC_MEMVIEW")),
    ("strided", r"\1", re.compile(r"__Pyx_BufPtrStrided\dd\(.*?__pyx_pybuffernd_(\w+)")),
]


def path_beside(binary: Path) -> Path:
    return binary.with_suffix(".remarks")


def save(remarks: Remarks, binary: Path) -> None:
    path_beside(binary).write_text(json.dumps(remarks), "utf-8")


def load(binary: Path) -> Remarks:
    saved = json.loads(path_beside(binary).read_text("utf-8"))
    return {
        file: {int(line): list(map(tuple, found)) for line, found in lines.items()}
        for file, lines in saved.items()
    }


def gather(c_file: Path, compiler_output: str) -> Remarks:
    """The remarks on a module, from its C and from what the compiler printed for it."""
    verdicts = defaultdict(list)
    for number, verdict in _verdicts(compiler_output, c_file.name):
        verdicts[number].append(verdict)
    remarks: Remarks = defaultdict(lambda: defaultdict(list))
    types: dict[str, str] = {}
    place, is_before_loop = None, False
    for number, code in enumerate(c_file.read_text("utf-8", "replace").split("\n"), 1):
        if marker := _SOURCE_LINE.match(code):
            place, is_before_loop = (marker[1], int(marker[2])), False
        elif "/* function exit code */" in code or code.startswith("/* #### Code section"):
            place, types = None, {}
        elif code.startswith(" * "):  # The source, quoted.
            is_before_loop |= bool(_QUOTED_FOR.match(code))
        else:
            types |= {name: kind for kind, name in _DECLARATION.findall(code)}
            is_before_loop &= "for (" not in code
            if place:
                # A verdict on the code that works out a loop's limits is about an outer loop.
                found = [*_signs(code, types), *verdicts[number] * (not is_before_loop)]
                known = remarks[place[0]][place[1]]
                known += [each for each in dict.fromkeys(found) if each not in known]
    return remarks


def warnings_in(compiler_output: str) -> Iterable[str]:
    return (line for line in compiler_output.splitlines(keepends=True) if "warning" in line)


def _signs(code: str, types: dict[str, str]) -> Iterator[Remark]:
    """What one line of C shows, given the types of its function's variables."""
    for topic, detail, pattern in _SIGNS:
        if match := pattern.search(code):
            yield topic, match.expand(detail)
    for name in re.findall(r"__pyx_v_(\w+)\b(?!\)*->)", code):
        if types.get(name) == "PyObject *":
            yield "object", name
    adding = re.search(r"__pyx_v_(\w+) = \(+__pyx_v_\1 [-+]", code)
    if adding and adding[1] in types:
        yield "sum", adding[1]
    if (root := re.search(r"\bsqrt\(+__pyx_[vt]_(\w+)", code)) and types.get(root[1]) == "float ":
        yield "widened", ""
    for last_axis, view in _INDEXING.findall(code):
        if f"{view}.strides[{last_axis}]" in code:
            name = re.split(r"__pyx_v_|->|\.", view)[-1]
            yield "strided" if f"{view}.strides[0]" in code else "fortran", name


def _verdicts(output: str, c_name: str) -> Iterator[tuple[int, Remark]]:
    """By line of C. GCC gives a loop's reason after its verdict, and Clang gives reasons before."""
    messages = _MESSAGE.findall(output)
    reasons: list[str] = []
    for index, (file, line, words) in enumerate(messages):
        verdict: Remark
        if gcc := re.match(r"loop vectorized(?: using (\d+) byte)?", words):
            verdict = "vectorised", f"{gcc[1]} bytes" if gcc[1] else "a vector"
        elif clang := re.match(r"vectorized loop \(vectorization width: (.+?),", words):
            verdict = "vectorised", f"{clang[1]} passes"
        elif words == "couldn't vectorize loop":
            final = "".join(reason for *_, reason in messages[index + 1 : index + 2])
            # For x86-64 it gives the reason for its last try, with vectors too small to matter.
            verdict = "missed", reasons[-1] if reasons and "no vectype" in final else final
        elif re.match(r"loop not vectorized($| \()|interleaved loop", words) or (
            words == "the cost-model indicates that vectorization is not beneficial"
        ):
            verdict = "missed", "; ".join(reasons) or words
        else:
            reasons += [words] * bool(_REASON.match(words))
            continue
        reasons = []
        if Path(file).name == c_name:
            yield int(line), verdict
