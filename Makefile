# Needs only make and Python 3.11 or newer. Each target does its own set-up, in .venv.
PYTHON ?= $(shell for each in python3 python3.11 python3.12 python3.13 python3.14; do \
	$$each -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$each && break; done)
BIN := .venv/bin
READY := .venv/installed
FAULTS ?= 200
SEED ?= 1

.PHONY: help setup demo test lint bench chaos lock

help:
	@echo "make demo    run the whole pipeline on generated files"
	@echo "make test    run the linters and the tests"
	@echo "make bench   time the product beside other loaders"
	@echo "make chaos   run the long fault suite (FAULTS=$(FAULTS) SEED=$(SEED))"
	@echo "make setup   only install, which gives $(BIN)/anp"
	@echo "make lock    update requirements.lock after a change to pyproject.toml"

$(BIN)/uv:
	@test -n "$(PYTHON)" || { echo "Python 3.11 or newer is needed. Name yours: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(READY): pyproject.toml requirements.lock | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode --constraints requirements.lock --editable . --group dev
	@touch $@

setup: $(READY)

demo: $(READY)
	$(BIN)/anp demo

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder

bench: $(READY)
	$(BIN)/python -m benchmarks

chaos: $(READY)
	$(BIN)/pytest tests/chaos --capture=no --faults $(FAULTS) --fault-seed $(SEED)

lock: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate --custom-compile-command "make lock" \
		pyproject.toml --group dev --output-file requirements.lock
