# Needs Python 3.11+, Node 20+ and make. Each target sets up what it lacks, and redoes only what is out of date.

ARGS ?=
BIN := .venv/bin
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do $$p $(NEW_ENOUGH) && echo $$p && break; done)

PRODUCT := .venv/.product-installed
DEVELOPMENT := .venv/.development-installed
MODULES := web/node_modules/.package-lock.json
BUNDLE := builder/server/static/index.html

.PHONY: run test bench test-dify test-install test-postgres faults test-small-model score lint generate format web need-node
.DELETE_ON_ERROR:

run: $(PRODUCT) $(BUNDLE) # make run ARGS="--port 0"
	@exec $(BIN)/sayflow serve $(ARGS)

test: $(DEVELOPMENT) $(BUNDLE) # make test ARGS="-k socket"
	cd web && npm test
	@$(BIN)/python -m tools.suite $(ARGS)

test-postgres: $(DEVELOPMENT) $(BUNDLE) # needs PostgreSQL's programs, and starts a cluster of its own
	@$(BIN)/python -m tools.postgres $(BIN)/python -m pytest -q -n auto --maxprocesses 8 --dist worksteal --on-postgres $(ARGS)

test-install: $(DEVELOPMENT) # from a wheel and from the last commit's git URL, each in a clean environment
	$(BIN)/python -m pytest -q -m install tests/tools/test_install.py $(ARGS)

faults: $(DEVELOPMENT) # needs PostgreSQL's programs; make faults ARGS="--short --seed 2"
	@$(BIN)/python -m benchmarks.faults $(ARGS)

GRAPHON_PYTHON ?= .venv/graphon/bin/python
test-dify: $(DEVELOPMENT) $(filter .venv/%,$(GRAPHON_PYTHON)) # runs exports in Dify's engine, which needs Python 3.12
	GRAPHON_PYTHON="$(GRAPHON_PYTHON)" $(BIN)/python -m pytest -q -m graphon tests/builder/dify/exporting $(ARGS)

PEERS_PYTHON ?= .venv/peers/bin/python
bench: $(PRODUCT) $(filter .venv/%,$(PEERS_PYTHON) $(GRAPHON_PYTHON)) # beside LangGraph, Burr and graphon
	@$(BIN)/python -m benchmarks.peers.compare --peers "$(PEERS_PYTHON)" --graphon "$(GRAPHON_PYTHON)" $(ARGS)

.venv/peers/bin/python: | $(BIN)/pip
	$(BIN)/python -m venv .venv/peers
	$@ -m pip install --quiet --disable-pip-version-check 'langgraph==1.3.*' langgraph-checkpoint-sqlite 'apache-burr==0.43.*'

.venv/graphon/bin/python:
	$(or $(PYTHON312),python3.12) -m venv .venv/graphon
	$@ -m pip install --quiet --disable-pip-version-check graphon==0.8.0

test-small-model: $(DEVELOPMENT) # needs llama-server on the path, or in LLAMA_SERVER
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[small-model]'
	$(BIN)/python -m pytest -q -m small_model tests/small_model $(ARGS)

score: $(PRODUCT) # with SAYFLOW_MODEL set, it scores that model; make score ARGS="http --jobs 4"
	@$(BIN)/python -m benchmarks.goals.score $(ARGS)

lint: $(DEVELOPMENT) $(MODULES)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd web && npm run check
	$(BIN)/python -m tools.generate --check

generate: $(DEVELOPMENT) $(MODULES)
	$(BIN)/python -m tools.generate

format: $(DEVELOPMENT) $(MODULES)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	cd web && npm run format

web: $(BUNDLE)

$(BIN)/pip:
	@test -n "$(PYTHON)" && "$(PYTHON)" $(NEW_ENOUGH) || \
		{ echo "Sayflow needs Python 3.11 or newer, and found $$($(or $(PYTHON),python3) -V 2>/dev/null || echo none). Install it, or name it: make PYTHON=/path/to/python" >&2; exit 1; }
	"$(PYTHON)" -m venv .venv

$(PRODUCT): pyproject.toml | need-node $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(DEVELOPMENT): pyproject.toml | need-node $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(PRODUCT)

need-node:
	@node -e 'process.exit(+(parseInt(process.versions.node) < 20))' 2>/dev/null && command -v npm >/dev/null || \
		{ echo "Sayflow needs Node 20 or newer, with npm, to build its page, and found $$(node -v 2>/dev/null || echo none)." >&2; exit 1; }

$(MODULES): web/package.json web/package-lock.json | need-node
	cd web && npm install --no-save --include=dev --no-audit --no-fund
	@touch $@

# Folders are listed too, so that removing a file counts as a change.
$(BUNDLE): $(MODULES) $(wildcard web/*.html web/*.ts web/*.json) $(shell find web/src $(wildcard web/public))
	cd web && npm run build
