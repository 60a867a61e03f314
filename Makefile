PORT ?= 4566
STATE_DIR ?= .stackyard
BACKEND ?= moto
# Not taken from the environment, where it may name a cluster that is not meant for this.
KUBECONFIG_FILE :=
CORPUS_DIR ?= ../shared/corpus
OPERATIONS ?= 1000
KILLS ?= 100
SEED ?= 1

BIN := node_modules/.bin
# TypeScript 7. The package `typescript` is version 6, whose API the linters need.
TSC := node_modules/@typescript/native/bin/tsc
PYTHON_TOOL := node dist/hack/python.js
FOLDERS := api-gateway cli common crds engine hack kube operator provisioners runner services
SOURCES := $(shell find $(FOLDERS) console/client.ts -name '*.ts' ! -name '*.test.ts' 2>/dev/null)
# What runs as it is written.
COPIED := $(addprefix dist/,$(wildcard backend/*.py backend/patches/*.py backend/storage/*.py operator/transforms/*.py runner/python/*.py runner/java/*.java runner/node/*.json provisioners/services/lambda/inline/*.*))
# The typed parts of the Python runtime, which runs on every version that Lambda has.
RUNTIME_PYTHON := runner/python/isolate.py runner/python/stackyard_logging.py runner/python/stackyard_programs.py runner/python/stackyard_runtime_client.py
# npm writes this file at the end of every install.
PACKAGES := node_modules/.package-lock.json
COMPILED := dist/.compiled
REGISTRY := dist/registry/index.json
IAM := dist/registry/iam.policies.json
PAGE := dist/console-page/main.js
HELPER := dist/helper/index.cjs

# Our own `prepare` script would run make again. `npm install --global <git URL>` passes its flag down to here.
NPM_FLAGS := --include=dev --ignore-scripts --global=false

# Several makes can run at once, so they take turns to write node_modules and dist. macOS has perl but no flock.
TAKE_TURN := exec 9<Makefile; { flock 9 || perl -e 'flock(STDIN, 2)' <&9; } 2>/dev/null;

MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.PHONY: help dev build packages tools test test-dev test-crash test-cdk test-clients test-tenancy
.PHONY: bench soak test-soak test-robustness test-console test-package
.PHONY: test-backend test-durability test-contract test-availability test-cluster kind test-corpus lint typecheck generate check-generated

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-18s %s\n", $$1, $$2 }' Makefile

# Through the environment, values need no quoting.
dev: export PORT := $(PORT)
dev: export STATE_DIR := $(STATE_DIR)
dev: export BACKEND := $(BACKEND)
dev: export KUBECONFIG_FILE := $(KUBECONFIG_FILE)
dev: build ## Run Stackyard here until Ctrl-C (PORT=4566 STATE_DIR=.stackyard BACKEND=moto KUBECONFIG_FILE=)
	@exec node dist/cli/main.js dev --port "$$PORT" --state-dir "$$STATE_DIR" --backend "$$BACKEND" \
	  $${KUBECONFIG_FILE:+--kubeconfig "$$KUBECONFIG_FILE"}

build: ## Install packages and compile into dist, if anything changed
	@$(TAKE_TURN) exec $(MAKE) --silent $(COMPILED) $(REGISTRY) $(IAM) $(COPIED) $(PAGE) $(HELPER)

packages:
	@$(TAKE_TURN) exec $(MAKE) --silent $(PACKAGES)

tools: build ## Install etcd, Kubernetes, Helm, the AWS CLI and the tests' runtimes into the user's cache
	@node dist/hack/tools.js

test: tools ## Run the unit and integration tests
	$(BIN)/vitest run --project unit --project mocking --project integration

test-dev: tools ## Start, stop, kill and move `stackyard dev`
	$(BIN)/vitest run --project dev

test-crash: tools ## Kill the operator at random points of every kind of operation
	$(BIN)/vitest run --project crash

test-availability: tools ## Fail over between operators, shard them, and disturb the API server
	$(BIN)/vitest run --project availability

test-backend: tools ## Use what stacks deploy into moto: queues, tables, APIs, and their wiring to functions
	$(PYTHON_TOOL) python -m unittest discover --start-directory backend/tests --top-level-directory .
	$(BIN)/vitest run --project backend

test-durability: tools ## Kill and damage the backend, end accounts, and save and load them
	$(BIN)/vitest run --project durability

test-contract: tools ## Take every backend type through its life in our moto, and through restarts of it
	$(BIN)/vitest run --project contract

test-cdk: tools ## Drive the real CDK through the example app
	$(BIN)/vitest run --project cdk

test-tenancy: tools ## Check signatures and the boundaries between accounts, in sigv4 mode
	$(BIN)/vitest run --project tenancy

test-clients: tools ## Deploy functions with SAM and with the Serverless Framework
	$(BIN)/vitest run --project clients

test-cluster: build ## Install the chart into a cluster that runs pods, if this machine can run one
	hack/cluster/test.sh $(BIN)/vitest run --project cluster

kind: ## Build the image with Docker, and install the chart into the kind cluster "stackyard"
	kind get clusters | grep -qx stackyard || kind create cluster --name stackyard
	docker build --tag stackyard:kind .
	tag=$$(docker image inspect --format '{{.Id}}' stackyard:kind | cut -c 8-19) && \
	docker tag stackyard:kind stackyard:$$tag && \
	kind load docker-image --name stackyard stackyard:$$tag && \
	helm upgrade --install stackyard charts/stackyard --kube-context kind-stackyard --namespace stackyard \
	  --create-namespace --reset-then-reuse-values --set-string image.tag=$$tag --wait

test-corpus: export CORPUS_DIR := $(CORPUS_DIR)
test-corpus: ## Deploy and delete the sample templates, if they are there (CORPUS_DIR=../shared/corpus)
	@if [ -d "$$CORPUS_DIR" ]; then $(MAKE) tools && $(BIN)/vitest run --project corpus; \
	else echo "Skipping the corpus: there is no $$CORPUS_DIR. Set CORPUS_DIR to use another folder."; fi

test-console: tools ## Use the console in Chromium (SCREENSHOTS=folder keeps pictures)
	$(BIN)/vitest run --project console

test-package: tools ## Install the packed package elsewhere and use it, and follow the README in a fresh clone
	$(BIN)/vitest run --project package

test-robustness: tools ## Fuzz the parsers, and try bombs, malformed objects and a full disk
	$(BIN)/vitest run --project robustness

test-soak: ## A short soak
	@$(MAKE) soak OPERATIONS=120 KILLS=12

soak: tools ## Run random operations while every part is killed (OPERATIONS=1000 KILLS=100 SEED=1)
	SOAK_OPERATIONS=$(OPERATIONS) SOAK_KILLS=$(KILLS) SOAK_SEED=$(SEED) $(BIN)/vitest run --project soak

bench: tools ## Time Stackyard against moto and against bare Kubernetes writes (ONLY="stacks fleet")
	$(BIN)/tsx test/bench/main.ts $(ONLY)

lint: build ## Run ESLint, Ruff and actionlint, and check imports, unused code and formatting
	$(BIN)/eslint --max-warnings 0 .
	$(BIN)/depcruise --no-progress $(FOLDERS) console helper
	$(BIN)/knip --no-progress
	$(BIN)/prettier --check .
	$(PYTHON_TOOL) ruff check backend
	$(PYTHON_TOOL) ruff check --config backend/pyproject.toml --target-version py38 $(RUNTIME_PYTHON)
	$(PYTHON_TOOL) ruff format --check --config backend/pyproject.toml backend $(RUNTIME_PYTHON)
	node dist/hack/actionlint.js

typecheck: build ## Check the types of the source
	$(TSC) --noEmit
	$(TSC) --noEmit --project console
	$(TSC) --noEmit --project helper
	$(PYTHON_TOOL) mypy --config-file backend/pyproject.toml --package backend
	$(PYTHON_TOOL) mypy --config-file backend/pyproject.toml $(RUNTIME_PYTHON)

generate: build ## Rewrite the generated files
	$(BIN)/tsx hack/generate.ts

check-generated: build ## Fail if a generated file is out of date
	$(BIN)/tsx hack/generate.ts --check

# `npm ci` empties node_modules first, which would break whatever is running from it. So it only does the first install.
$(PACKAGES): package-lock.json
	echo "Installing npm packages..."
	if [ -f $@ ]; then npm install --no-save $(NPM_FLAGS); else npm ci $(NPM_FLAGS); fi
	touch $@

# The stamp is dated before the compiler reads anything, so that an edit made meanwhile is not missed.
$(COMPILED): $(SOURCES) tsconfig.json $(PACKAGES)
	echo "Compiling..."
	mkdir -p dist && touch $@.next
	$(TSC) --noCheck --incremental --tsBuildInfoFile dist/.tsbuildinfo
	node dist/hack/bundle.js
	mv $@.next $@

$(COPIED): dist/%: %
	mkdir -p $(@D) && cp $< $@

$(PAGE): $(shell find console -type f ! -name '*.test.ts') $(PACKAGES)
	$(BIN)/esbuild console/main.tsx console/style.css console/index.html --loader:.html=copy --bundle --minify \
	  --format=esm --log-level=warning --outdir=$(@D)
	touch $@

$(HELPER): $(wildcard helper/*) $(PACKAGES)
	$(TSC) --project helper

$(REGISTRY): hack/compile-registry.ts hack/schema-supplements.generated.json provisioners/registry/schema.ts $(PACKAGES)
	echo "Compiling the type registry..."
	$(BIN)/tsx hack/compile-registry.ts
	touch $@

$(IAM): hack/compile-iam.ts $(PACKAGES)
	$(BIN)/tsx hack/compile-iam.ts
