PYTHON ?= python3
BIN := .venv/bin
CYTHON := $(wildcard fx/*.pyx fx/*.pxd fx/*/*.pyx fx/*/*.pxd)

.PHONY: build test lint bench sanitize clean

build: .venv/built

.venv/installed: pyproject.toml setup.py
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/built

.venv/built: .venv/installed $(CYTHON)
	$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

test: build
	$(BIN)/python -m pytest

lint: build
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $(CYTHON)
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest --mypy-config-file pyproject.toml \
		$(subst /,.,$(basename $(filter %.pyx,$(CYTHON))))

# A benchmark that fails still leaves results, and the report says which it was.
bench: build
	$(BIN)/asv run; status=$$?; $(BIN)/fx report && exit $$status

clean:
	rm -rf build .asv .venv fx/*.so fx/*/*.so
