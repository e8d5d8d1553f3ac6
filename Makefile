PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
SOURCE := components tasks flows
DEMO ?= demo
BENCH ?= bench

.PHONY: install demo bench test test-slow lint constraints

install: .venv/.installed
	@$(BIN)/python -m compileall -q $(SOURCE)

.venv/.installed: pyproject.toml constraints.txt dvc.yaml prefect.yaml $(wildcard profiles/* sweeps/*)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

demo: install
	$(BIN)/gambol init $(DEMO)
	cd $(DEMO) && $(BIN)/gambol run --profile demo
	@$(BIN)/gambol generate "a person walks forward" --bundle $(DEMO)/artifacts/bundle \
		-o $(DEMO)/a-person-walks-forward.gif
	@echo "Open the report: $(DEMO)/artifacts/report/report.html"

# DATA is a dataset's folder. Without it, training and scoring are timed on the synthetic corpus.
bench: install
	for part in sampling commands language; do $(BIN)/python benchmarks/$$part.py || exit; done
	$(BIN)/gambol init $(BENCH)
	cd $(BENCH) && $(BIN)/gambol run --until embed $(if $(DATA),--profile cpu --data $(abspath $(DATA)))
	cd $(BENCH) && for part in training scoring; do \
		$(BIN)/python $(CURDIR)/benchmarks/$$part.py || exit; done

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest -m 'not slow' -n 2 --dist loadfile --no-loadscope-reorder

test-slow: install
	$(BIN)/pytest -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# A local version such as torch's +cpu exists on one platform only, so it is dropped.
constraints:
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt
