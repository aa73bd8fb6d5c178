PYTHON ?= python3
BIN := .venv/bin
LAYERS := backends checker engine equikern frontends ir lemmas semantics
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test lint benchmarks clean

# Two of the three kernels are wrong, so the expected exit status is 1.
demo: .venv/base
	$(BIN)/equikern verify examples/gemm; test $$? -eq 1

test: .venv/dev
	-.ci/install-mlir $(BIN)
	$(BIN)/pytest -q -n 2

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	.ci/types

benchmarks: .venv/dev
	$(BIN)/python benchmarks/run.py

clean:
	rm -rf .venv .equikern .mypy_cache build dist

# pip leaves an editable install without bytecode, and under PYTHONDONTWRITEBYTECODE every start would compile it.
.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -e .
	$(BIN)/python -m compileall -q $(LAYERS)
	touch $@

.venv/dev: .venv/base
	$(BIN)/pip install -q --disable-pip-version-check -e ".[dev]"
	touch $@
