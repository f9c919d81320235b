PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint bench chaos services services-stop tools

install: .venv/compiled

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[train,maps,dev]"
	touch $@

.venv/compiled: .venv/installed $(shell find base models stream producers consumers -name '*.py')
	@echo "Compiling the engine, which takes about a minute"
	$(BIN)/python -m wakeline.warm
	touch $@

demo: install
	$(BIN)/wakeline demo

# One more process than two cores, since the tests of a cluster mostly wait.
test: install tools
	$(BIN)/pytest --numprocesses 3 --dist loadfile

# mypy and import-linter need the folders laid out as the wheel lays them out.
TREE ?= build/tree
lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(TREE) && mkdir -p $(TREE) && cp -Rp app $(TREE)/wakeline
	cp -Rp base models stream producers consumers $(TREE)/wakeline
	MYPYPATH=$(TREE) $(BIN)/mypy -p wakeline
	PYTHONPATH=$(TREE) $(BIN)/lint-imports --no-cache

bench: install tools
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks

FAULTS ?= 300
SEED ?= 0
chaos: install tools
	$(BIN)/python -m benchmarks.chaos --faults $(FAULTS) --seed $(SEED)

tools: .venv/installed
	$(BIN)/python -m deploy.services tools

services: .venv/installed
	$(BIN)/python -m deploy.services start

services-stop: .venv/installed
	$(BIN)/python -m deploy.services stop
