PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint bench services services-stop tools

install: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[demo,dev]"
	touch $@

demo: install
	$(BIN)/wakeline demo

test: install tools
	$(BIN)/pytest

# mypy and import-linter need the folders laid out as the wheel lays them out.
TREE ?= build/tree
lint:
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(TREE) && mkdir -p $(TREE) && cp -Rp app $(TREE)/wakeline
	cp -Rp models stream producers consumers $(TREE)/wakeline
	MYPYPATH=$(TREE) $(BIN)/mypy -p wakeline
	PYTHONPATH=$(TREE) $(BIN)/lint-imports --no-cache

bench: install tools
	$(BIN)/python -m benchmarks

tools: install
	$(BIN)/python -m deploy.services tools

services: install
	$(BIN)/python -m deploy.services start

services-stop: install
	$(BIN)/python -m deploy.services stop
