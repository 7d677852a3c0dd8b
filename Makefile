VERSION := $(shell cat .python-version)
PYTHON ?= $(shell command -v python$(VERSION) || echo python3)
BIN := $(CURDIR)/.venv/bin
RUNTIME := .venv/.runtime
TOOLS := .venv/.tools
SWEEP := $(patsubst %,tests/browser/test_%.py,every_state analysis_pages remembering bringing own_corpus speakers_page)
NEURAL := .venv/.neural

.PHONY: run test sweep neural lint types newest lock

run: $(RUNTIME)
	"$(BIN)/spoofmap" serve $(ARGS)

test: lint types
	"$(BIN)/pytest" --numprocesses 2 --dist loadfile $(addprefix --ignore ,$(SWEEP) tests/neural)

# The other browser tests, among them every demo, preset and gender on every page.
sweep: $(TOOLS)
	"$(BIN)/pytest" $(SWEEP)

# Pretrained encoders. It installs PyTorch, and downloads two models.
neural: $(NEURAL)
	"$(BIN)/pytest" tests/neural

lint: $(TOOLS)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .

# Neither tool can see through the editable install, so they read the source through a link named spoofmap.
types: $(TOOLS)
	scratch=$$(mktemp -d) && ln -s "$(CURDIR)" $$scratch/spoofmap && cd $$scratch && \
	"$(BIN)/lint-imports" "$(CURDIR)/pyproject.toml" --no-cache && \
	"$(BIN)/mypy" --config-file "$(CURDIR)/pyproject.toml" --cache-dir "$(CURDIR)/.mypy_cache" \
		-p spoofmap.core -p spoofmap.pages -m spoofmap.app; status=$$?; rm -r $$scratch; exit $$status

# The pinned requirements on the newest Python, which all but the extra `forge` supports: first alone, then with the wheel.
NEWEST ?= python3.15
OTHER := $(CURDIR)/.venv/other
newest: $(TOOLS)
	"$(NEWEST)" -m venv --clear "$(OTHER)"
	"$(OTHER)/bin/pip" install --quiet --requirement requirements.txt
	SPOOFMAP_PYTHON="$(OTHER)/bin/python" "$(BIN)/pytest" tests/test_starting.py -k streamlit_run
	rm -rf build && "$(OTHER)/bin/pip" install --quiet --no-deps . && rm -r build
	SPOOFMAP_PYTHON="$(OTHER)/bin/python" "$(BIN)/pytest" tests/test_starting.py -k 'not streamlit_run'

# An environment that an older Python made is made again.
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < tuple(map(int, "$(VERSION)".split("."))))'
$(RUNTIME): requirements.txt pyproject.toml .python-version
	@"$(PYTHON)" $(NEW_ENOUGH) || { echo "spoofmap needs Python $(VERSION) or newer: make PYTHON=/path/to/python" >&2; exit 1; }
	test -x "$(BIN)/pip" && "$(BIN)/python" $(NEW_ENOUGH) || "$(PYTHON)" -m venv --clear .venv
	"$(BIN)/pip" install --requirement requirements.txt --editable .
	touch $@

$(TOOLS): $(RUNTIME) requirements-dev.txt
	"$(BIN)/pip" install --requirement requirements-dev.txt
	touch $@

$(NEURAL): $(TOOLS)
	"$(BIN)/pip" install --constraint requirements-dev.txt torch==2.16.0 transformers==5.27.1
	touch $@

# Needs uv. Neither file records a package index.
LOCK := uv pip compile --quiet --universal --python-version $(VERSION) --no-header --no-annotate pyproject.toml
lock:
	$(LOCK) --upgrade --extra forge --extra cluster --extra dev --output-file requirements-dev.txt
	$(LOCK) --constraint requirements-dev.txt --output-file requirements.txt
