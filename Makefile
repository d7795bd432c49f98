PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: install demo run test lint

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Hinomi needs Python 3.11 or later: try make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --editable '.[dev]'
	touch $@

demo: install
	@exec $(BIN)/python manage.py demo --port $(PORT)

run: install
	@exec $(BIN)/python manage.py serve --port $(PORT)

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
