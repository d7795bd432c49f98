PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
CATALOGUE := newsroom/locale/ja/LC_MESSAGES/django

.PHONY: bench starter install lock demo run test test-servers drill lint messages

DEPENDENCIES := install.py pyproject.toml requirements.txt constraints.txt
INSTALL := $(PYTHON) install.py $(if $(GPU),--gpu)

# With the linters and test tools, which `demo` and `run` do without.
install: .venv/installed

.venv/installed: $(DEPENDENCIES)
	@$(INSTALL) --dev
	@touch $@ .venv/runs

.venv/runs: $(DEPENDENCIES)
	@$(INSTALL)
	@touch $@

# Pins the newest versions that requirements.txt allows. Run .ci/run before committing them.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/pip install --quiet --editable '.[dev]'
	{ echo '# The tested version of every dependency. `make lock` writes this file.'; \
	  build/lock/bin/pip freeze --exclude-editable | sed 's/+cpu$$//'; } > constraints.txt
	rm -r build/lock

demo: .venv/runs
	@exec $(BIN)/python manage.py demo --port $(PORT)

run: .venv/runs
	@exec $(BIN)/python manage.py serve --port $(PORT)

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# The database and worker tests again, on throw-away PostgreSQL and Redis servers.
test-servers: install
	$(BIN)/python -m tests.servers $(BIN)/pytest -m both_setups

# Breaks a running desk in every way that it should survive: see docs/recovery.md.
drill: install
	$(BIN)/python -m tests.drill $(DRILL)

# Prints the tables of docs/performance.md. Leave the machine idle meanwhile.
bench: install
	$(BIN)/python -m benchmarks.speed

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Rebuilds the starter model from the real posts in POSTS, and resumes if it was stopped. Test
# posts are left out, and so are the rows that quote one of the papers' examples.
POSTS ?= ../shared/posts
starter: install
	rm -rf runs/starter
	mkdir -p runs
	{ grep -v 煙は立たない $(POSTS)/train.jsonl && gzip -dc $(POSTS)/quake-tweets.jsonl.gz && \
		gzip -dc $(POSTS)/quake-day.jsonl.gz | grep '"id": "[0-9]*[13579]"'; } > runs/labelled.jsonl
	gzip -dc $(POSTS)/background.jsonl.gz $(POSTS)/background-2.jsonl.gz > runs/background.jsonl
	{ cat $(POSTS)/test-*.jsonl $(POSTS)/written-evening.jsonl benchmarks/data/*.jsonl && \
		gzip -dc $(POSTS)/test-stream.jsonl.gz && \
		gzip -dc $(POSTS)/quake-day.jsonl.gz | grep '"id": "[0-9]*[02468]"'; } > runs/tests.jsonl
	$(BIN)/python manage.py train runs/labelled.jsonl --background runs/background.jsonl --corpus \
		--exclude runs/tests.jsonl --checkpoints runs/starter-stages --out runs/starter
	cp runs/starter/* classifier/starter/model/

# Needs GNU gettext. The compiled catalogue is committed, so that running Hinomi does not.
messages: install
	$(BIN)/python -m django makemessages --settings tests.settings \
		--locale ja --add-location file --no-wrap --no-obsolete \
		--ignore benchmarks --ignore build --ignore runs --ignore tests
	msgfmt --check-format --statistics -o $(CATALOGUE).mo $(CATALOGUE).po
