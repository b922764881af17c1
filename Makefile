PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin

.PHONY: demo test test-quick lint docs names

# `apply --dry-run` exits with 1 when it has a patch to show.
demo: .venv/.installed
	@$(BIN)/portfix apply --dry-run examples || test $$? -eq 1

test: .venv/.installed
	$(BIN)/pytest -n auto

test-quick: .venv/.installed
	$(BIN)/pytest -n auto -m no_compiler

lint: .venv/.linters
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

docs: .venv/.installed
	$(BIN)/python tools/write_rule_pages.py

names: .venv/.installed
	$(BIN)/python tools/names/derive.py $$(tools/install-toolchains)

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[test]'
	@touch $@

.venv/.linters: .venv/.installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[lint]'
	@touch $@
