# Each target sets itself up in .venv. They need only Python 3.11 or later, git and make.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
JOBS ?= 3

.PHONY: demo test lint

demo: $(VENV)/.has-seawall
	$(BIN)/seawall demo

test: $(VENV)/.has-test
	$(BIN)/pytest -n $(JOBS) -ra $(ARGS)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/.has-pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Seawall needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	@# Debian's Python can make no environment with pip in it until python3-venv is installed.
	$(PYTHON) -m venv $(VENV) || $(PYTHON) -m pip --python $(BIN)/python install --quiet pip
	@touch $@

$(VENV)/.has-seawall: pyproject.toml | $(VENV)/.has-pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

# An extra of pyproject.toml: test or lint.
$(VENV)/.has-%: pyproject.toml | $(VENV)/.has-pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@ $(VENV)/.has-seawall
