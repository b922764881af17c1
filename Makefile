PYTHON ?= $(shell command -v python3.11 || command -v python3)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-quick test-windows lint docs names conformance

# `apply --dry-run` exits with 1 when it has a patch to show.
demo: $(VENV)/.installed
	@$(BIN)/portfix apply --dry-run examples || test $$? -eq 1

test: $(VENV)/.installed
	$(BIN)/pytest -n auto --dist worksteal

test-quick: $(VENV)/.installed
	$(BIN)/pytest -n auto -m no_compiler $(TESTS)

test-windows: $(VENV)/.installed
	cd tests && $(abspath $(BIN))/python -m windows.commands $(abspath $(VENV))/on-linux.json
	python=$$(tools/install-wine) && PORTFIX_ON_LINUX=$(abspath $(VENV))/on-linux.json $$python -m pytest -m no_compiler $(TESTS)

lint: $(VENV)/.linters
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/python tools/check_complexity.py portfix codemods tests tools benchmarks examples
	find portfix -name '*.h' -o -name '*.inc' -o -name '*.cpp' | xargs $(BIN)/clang-format --dry-run -Werror
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

docs: $(VENV)/.installed
	$(BIN)/python tools/write_rule_pages.py

conformance: $(VENV)/.installed
	cd tests && $(abspath $(BIN))/python -m conformance.matrix

names: $(VENV)/.installed
	$(BIN)/python tools/names/derive.py $$(tools/install-toolchains)
	$(BIN)/python tools/names/torch_hipify.py $$(tools/install-toolchains)
	$(BIN)/python tools/names/gpus.py

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[test]'
	@touch $@

$(VENV)/.linters: $(VENV)/.installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[lint]'
	@touch $@
