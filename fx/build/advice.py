"""Why a line calls Python or a loop was not vectorised, and what to do about it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from fx.build.outline import Statement, names_in
from fx.build.remarks import Remark, Topic

type Known = Mapping[Statement, Sequence[Remark]]

#: Functions of Python's `math` and of numpy that C has under the same name.
IN_LIBC = {"sqrt", "hypot", "floor", "ceil", "fabs", "exp", "log", "pow", "sin", "cos", "atan2"}

CHECKS = {
    "index": "each index is checked against its bounds; set `boundscheck=False`",
    "division": "each division is checked for zero; set `cdivision=True`",
    "call": "a function that it calls might raise; declare that `noexcept`",
}

CALLS = (
    "it calls a function that was not inlined or has no vector form; make your own `cdef inline`, "
    "and replace `exp`, `pow`, `sin` or `hypot` with a table or with plain arithmetic"
)
BRANCHES = (
    "it branches; choose between values, with `min`, `max` or `a if c else b`, instead of storing "
    "under an `if` or leaving early"
)
UNCOUNTED = (
    "its number of passes is not known when it starts; loop over `range(n)` with a `Py_ssize_t` "
    "variable, and with no `break` or `return`"
)
OUT_OF_ORDER = (
    "it does not visit memory in order; index with the loop's own `Py_ssize_t` variable, plus an "
    "offset that is worked out before the loop"
)
NO_INSTRUCTION = (
    "one of its steps has no vector instruction; the usual ones are an integer division, a 64-bit "
    "product or conversion, and copying a struct"
)
NESTED = "it holds another loop"
NO_GAIN = "the compiler expects no gain, because the loop is short or its data is spread out"
#: GCC's and Clang's reasons, in the order in which they are worth acting on.
REASONS = {
    r"clobbers memory|function calls|call instruction|library call|supported: .*= \w+ \(": CALLS,
    r"nested|loop nest|inner.loop|outer.?loop": NESTED,
    r"control flow|switch statement|early exit|multiple exits|latch block": BRANCHES,
    r"number of (loop )?iterations": UNCOUNTED,
    r"gather|data ref analysis|not affine|array bounds|access pattern|grouped": OUT_OF_ORDER,
    r"alias|dependen|reorder memory|invariant address": (
        "a pass might read what an earlier pass wrote; write to another array than the one that "
        "is read, and keep what does not change in local variables"
    ),
    r"reduction|reorder floating|unsupported use|def.use cycle|phi not": (
        "each pass needs a value from the pass before; give each element a result of its own"
    ),
    r"not supported|no vectype|unsupported|more than one data ref|cannot be vect": NO_INSTRUCTION,
    r"profitable|beneficial|cost|iteration count|trip count|interleaved": NO_GAIN,
}


def for_python(statement: Statement, known: Known) -> Iterator[str]:
    """The changes that would keep a statement in C."""
    for name in details("global", [statement], known):
        for use in re.findall(rf"\b{name}\b(?:\.\w+)*", statement.code):
            if (function := use.rpartition(".")[2]) in IN_LIBC:
                yield (
                    f"`{use}` is Python's; call C's, with `from libc.math cimport {function}`, or "
                    f"`{function}f` for a float"
                )
            elif f"{use}(" in statement.code:
                yield f"`{use}` is a Python function; use a `cdef` one, or call it outside the loop"
            else:
                yield f"`{use}` is a Python global; copy it to a `cdef` variable before the loop"
    arrays = {array for array, _ in statement.subscripts()}
    untyped = []
    for name in details("object", [statement], known):
        if uses := re.findall(rf"\b{name}\.\w+\(?", statement.code):
            for use in uses:
                if use.endswith("("):
                    yield f"`{use})` is a Python method; call it outside the loop, or use `cdef`"
                else:
                    yield f"`{use}` is looked up by Python; use a `cdef` variable or a `cdef class`"
        elif name in arrays:
            yield f"`{name}` is indexed by Python; declare it a memoryview, such as `double[::1]`"
        elif name in names_in(statement.code):
            untyped.append(f"`{name}`")
    if untyped:
        yield f"no C type is declared for {', '.join(untyped)}; declare one with `cdef`"
    if details("gil", [statement], known):
        yield "it takes the GIL to see whether the function raised; declare that `noexcept`"


def for_checks(body: Sequence[Statement], known: Known) -> Iterator[str]:
    """What Cython adds to a loop's statements that keeps it from being vectorised."""
    for check in details("check", body, known):
        yield CHECKS[check]
    if details("wraparound", body, known):
        yield "each index is tested for being negative; set `wraparound=False`"
    if details("slice", body, known):
        yield "it makes a memoryview on each pass; index the whole view, as in `a[y, x]`"


def for_layout(loop: Statement, known: Known) -> Iterator[str]:
    """What slows a loop whether it was vectorised or not."""
    body, stepping = list(loop.walk()), _stepping(loop)
    outer = {name for each in loop.enclosing() if each.is_loop for name in each.assigns}
    strided, fortran = details("strided", body, known), details("fortran", body, known)
    for array, indices in _subscripts(loop):
        *firsts, last = map(names_in, indices)
        view = array.rpartition(".")[2]
        down_a_column = last & outer and not last & stepping and any(map(stepping.__and__, firsts))
        if view in strided and (last & stepping or down_a_column):
            layout = ", ".join([":"] * len(firsts) + ["::1"])
            yield f"the view `{array}` may be strided; declare it [{layout}]"
        if down_a_column and view not in fortran:
            yield (
                f"`{array}[{', '.join(indices)}]` jumps a whole row on each pass; swap the loops, "
                f"so that the one over `{min(last & outer)}` is innermost"
            )
    for total in details("sum", body, known):
        setting = [each.code for each in body if total in each.assigns]
        if all(re.match(rf"{total} ?([-+]=|= ?{total}\b)", code) for code in setting):
            yield (
                f"the terms of `{total}` must be added one by one; swap the loops, so that the "
                "innermost runs over pixels and adds to a row of sums"
            )
    if details("widened", body, known):
        yield "`sqrt` turns a float into a double, and a vector holds half as many; use `sqrtf`"


def for_reasons(loop: Statement, reasons: Sequence[str]) -> str:
    """The compiler's reasons in plain words, or else as it gave them."""
    said = "; ".join(reasons)
    words = next((words for sign, words in REASONS.items() if re.search(sign, said)), None)
    if words in (OUT_OF_ORDER, NO_INSTRUCTION, NO_GAIN):
        stepping = _stepping(loop)
        computed = {name for each in loop.walk() for name in each.assigns} - stepping
        for array, indices in _subscripts(loop):
            index = ", ".join(indices)
            if names_in(index) & computed or (names_in(index) & stepping and _CALL.search(index)):
                return (
                    f"`{array}[{index}]` is at a place that each pass works out anew, and a vector "
                    "needs neighbours; make the innermost loop run along a row"
                )
    if words == OUT_OF_ORDER:
        for array, _ in _subscripts(loop):
            if "." in array:
                return f"`{array}` may be fetched again after each store; copy it to a local first"
    return words or f"the compiler says: {said.replace('not vectorized: ', '')}"


def details(topic: Topic, statements: Iterable[Statement], known: Known) -> list[str]:
    """What the statements' remarks on a topic say, each once."""
    found = (what for each in statements for about, what in known.get(each, ()) if about == topic)
    return list(dict.fromkeys(found))


#: A call, a look-up or a condition, after which a value no longer moves in even steps.
_CALL = re.compile(r"\w[(\[]|\bif\b")


def _stepping(loop: Statement) -> set[str]:
    """The variables that move by an even step on each pass."""
    found = set(loop.assigns)
    for statement in loop.block:
        value = statement.code.partition("=")[2]
        if not _CALL.search(value) and (value.strip().isdigit() or names_in(value) & found):
            found |= statement.assigns
    return found


def _subscripts(loop: Statement) -> list[tuple[str, list[str]]]:
    inside = [each for statement in loop.block for each in statement.walk()]
    found = [each for statement in inside for each in statement.subscripts()]
    return [(array, indices) for array, indices in found if not array.endswith(".shape")]
