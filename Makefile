PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint wheel lowest benchmark

demo: $(VENV)/.product
	$(BIN)/reportgen demo

# Compiles first, for the processes that tests start: Python may be set to keep no bytecode.
test: $(VENV)/.tools
	$(BIN)/python -m compileall -q reportgen
	$(BIN)/pytest -n auto --dist loadgroup

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs a built wheel away from the checkout, and runs the demo there.
wheel: $(VENV)/.product
	$(BIN)/python -m validation.installed

# Runs the demo on the lowest version of each library that pyproject.toml allows.
lowest: $(VENV)/.product
	$(BIN)/python -m validation.installed lowest

benchmark: $(VENV)/.tools
	$(BIN)/python -m validation.benchmark

$(VENV)/.product: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.tools: $(VENV)/.product
	$(BIN)/python -m pip install --quiet --editable ".[test,lint]"
	touch $@
