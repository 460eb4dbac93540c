"""The flags for every kernel, ours and a plugin's. setup.py reads this, so it imports no fx."""

# These let sqrt and selects vectorise while results stay the same on every CPU. -ffast-math would
# flush subnormals in the whole process, and -march=native would crash on older machines.
FLAGS = [
    "-O3",
    "-fno-math-errno",
    "-fno-trapping-math",
    "-ffp-contract=off",
    "-fno-strict-aliasing",
    "-fwrapv",
]
AVX2_FLAGS = ["-mavx2", "-mfma"]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "initializedcheck": False,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "autotestdict": False,
}
