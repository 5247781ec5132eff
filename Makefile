# Each target sets up all it needs, in .venv. Choose the interpreter with: make PYTHON=python3.13
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench setup

demo: .venv/core
	$(BIN)/passerby demo --out out/demo

test: setup
	$(BIN)/pytest -n 2 --dist worksteal

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

bench: setup
	$(BIN)/python benchmarks/accuracy.py

setup: .venv/extras

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Passerby needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	@touch $@

.venv/extras: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[cluster,dev,gl]"
	@touch $@ .venv/core
