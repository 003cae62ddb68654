PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check lock

demo: .venv/.installed
	$(BIN)/threeq analyze examples/reviews.csv --quads

test: .venv/.tools-installed
	$(BIN)/pytest

check: .venv/.tools-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Records the versions in .venv, without local labels such as torch's "+cpu".
lock:
	$(BIN)/pip list --format=freeze --exclude-editable --exclude pip | sed 's/+.*//' > requirements.lock

.venv/.installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	touch $@

.venv/.tools-installed: .venv/.installed
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[dev,ray]"
	touch $@
