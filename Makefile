PYTHON ?= python3
BIN := .venv/bin
CYTHON := $(shell find fx -name '*.pyx' -o -name '*.pxd')
STUBS := $(shell find fx -name '*.pyi')

# For `make sanitize`: examples per property, and which tests reach the Cython.
EXAMPLES ?= 200
COMPILED := not python- and not numpy- and not numba- and not pygame-
KERNEL_TESTS := tests/blobs tests/particles tests/goo tests/core

.PHONY: build test lint vectorised bench sanitize windows clean

# Compiles only what a change of source or of settings has made stale.
build: .venv/installed
	$(BIN)/python setup.py --quiet build_ext --inplace

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	FX_COMPILE_LATER=1 $(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

test: build
	$(BIN)/python -m pytest

# A stub declares only what typed code uses, and mypy names anything else that it needs.
lint: build
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(CURDIR)/$(BIN):$$PATH" cython-lint $(CYTHON)
	$(BIN)/python .ci/layers.py
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml \
		--ignore-missing-stub $(subst /,.,$(basename $(STUBS)))

# Needs GCC for both CPUs. ONLY=goo checks the files that have that in their path.
vectorised: build
	$(BIN)/python tools/check_vectorised.py $(ONLY)

# asv exits with 2 if cases failed. The report then names them, unless there is nothing else to show.
bench: build
	@rm -f .asv/saved; $(BIN)/asv run $(ASV_OPTIONS); status=$$?; \
	if [ ! -e .asv/saved ]; then \
		echo "asv saved no figure of fx's, so no report was written: see above for why." >&2; \
	else \
		$(BIN)/fx report || exit; \
		[ $$status = 0 ] || echo "Some cases failed: see above, or the report." >&2; \
	fi; \
	exit $$status

# In a copy, so that the slow build never ends up in a benchmark. Needs GCC on Linux.
sanitize: .venv/installed
	rm -rf build/sanitize && mkdir -p build/sanitize
	cp -r fx _fx_start.py tests setup.py pyproject.toml README.md LICENSE build/sanitize
	cd build/sanitize && find fx -name '*.so' -delete && export FX_SANITIZE=1 \
		&& "$(CURDIR)/$(BIN)/python" setup.py --quiet build_ext --inplace \
		&& LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc FX_EXAMPLES=$(EXAMPLES) \
		"$(CURDIR)/$(BIN)/python" -m pytest --capture=sys -k "$(COMPILED)" $(KERNEL_TESTS)

# Needs mingw-w64.
windows: .venv/installed
	$(BIN)/python tools/windows_wheel.py "$(or $(WINDOWS_PYTHON),$(error set WINDOWS_PYTHON=DIR))"

clean:
	rm -rf build .asv .venv
	find fx \( -name '*.so' -o -name '*.remarks' \) -delete
