PYTHON ?= python3
HOST ?= 127.0.0.1
PORT ?= 8000
WORKERS ?= 1
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: serve test test-slow test-system lint openapi generate calibrate bench load constraints

serve: .venv/runtime
	exec $(BIN)/evalverdict serve --host $(HOST) --port $(PORT) --workers $(WORKERS)

# A worker has one core, so its matrix products need no threads.
test: .venv/dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# One at a time, as several start and stop servers against a deadline.
test-slow: .venv/dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -m 'slow and not system'

# Needs Chromium, Node.js, Go, a JDK, nginx, git and a package index.
test-system: .venv/dev
	$(BIN)/pytest -m system

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

openapi: .venv/runtime
	$(BIN)/python -m evalverdict.api.spec > openapi/openapi.json

# The commands' flags and the manual's table of tests come from the code too.
generate: openapi
	$(BIN)/python -m evalverdict.cli.flag_table
	$(BIN)/python -m docs.which_test

# STUDIES="an-expensive-loop seeds-welch" runs only those. Their names are those of the files in docs/calibration/.
# HANNA, LABELLED and TABLES name the real ratings, series and tables that some need. Else those keep their saved results.
calibrate: export TABLES ?= $(wildcard ../shared/data/tables)
calibrate: .venv/dev .venv/rivals
	$(BIN)/python -m calibration $(STUDIES)

# Needs wrk. TABLE, RUNS, REFERENCES, BATTLES and TRANSLATIONS name real inputs: see docs/performance.md.
bench: .venv/dev .venv/evalstats .venv/rliable .venv/rivals
	$(BIN)/python -m benchmarks.speed $(if $(TABLE),--table '$(TABLE)') \
		$(if $(RUNS),--runs '$(RUNS)') $(if $(REFERENCES),--references '$(REFERENCES)') \
		$(if $(BATTLES),--battles '$(BATTLES)') \
		$(if $(TRANSLATIONS),--translations '$(TRANSLATIONS)') > docs/performance/speed.md
	$(BIN)/python -m benchmarks.scaling > docs/performance/scaling.md

load: .venv/dev
	$(BIN)/python -m benchmarks.load > docs/performance/load.md

# Pins the newest versions that pyproject.toml allows.
constraints:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/python -m pip install --quiet '.[dev]'
	build/pins/bin/python -m pip freeze --exclude evalverdict > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "evalverdict needs Python 3.11 or later: name one with PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/runtime: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q app
	touch $@

.venv/dev: .venv/runtime
	$(INSTALL) --editable '.[dev]'
	touch $@

# A baseline with many dependencies of its own, kept apart from ours.
.venv/evalstats: | $(BIN)/python
	$(PYTHON) -m venv build/evalstats
	build/evalstats/bin/python -m pip install --quiet evalstats==0.3.3
	touch $@

# The version of arch that rliable takes does not import under pandas 3.
.venv/rliable: | $(BIN)/python
	$(PYTHON) -m venv build/rliable
	build/rliable/bin/python -m pip install --quiet rliable==1.2.0 'pandas<3'
	touch $@

# Otava pins older versions of NumPy and SciPy.
.venv/rivals: | $(BIN)/python
	$(PYTHON) -m venv build/rivals
	build/rivals/bin/python -m pip install --quiet apache-otava==0.8.0 ruptures==1.1.10
	touch $@
