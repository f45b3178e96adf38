# make                      bin/culprit, with ONNX Runtime and the default models
# make install PREFIX=DIR   DIR/bin/culprit and DIR/lib/culprit, which need no checkout
# make dist, make image     this machine's release archive, and the container image
# make test, make lint      both builds: with the tag ORT and without
#
# CUDA=1 takes ONNX Runtime's GPU build. All that is downloaded or compiled
# once is kept in CACHE.

export GOTOOLCHAIN := go1.27.3

PREFIX ?= /usr/local
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
CACHE ?= $(or $(CULPRIT_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/culprit)
override CACHE := $(abspath $(CACHE))
export CULPRIT_CACHE := $(CACHE)

FLAVOUR := $(if $(filter 1,$(CUDA)),cuda,cpu)
RUNTIME := $(CACHE)/onnxruntime-1.32.0-$(FLAVOUR)
TOKENIZERS := $(CACHE)/tokenizers-1.27.0-$(firstword $(shell cat third_party/tokenizers/Cargo.* | cksum))
GOLANGCI := $(CACHE)/golangci-lint-2.15.0
ACTIONLINT := $(CACHE)/actionlint-1.7.12
PYTHON_TOOLS := $(CACHE)/ruff-0.17.8-mypy-2.5.0

# How to run go for the build with ONNX Runtime.
ORT_ENV := CGO_ENABLED=1 CGO_LDFLAGS="-L$(TOKENIZERS) $(CGO_LDFLAGS)"
STAMP := $(if $(VERSION),-X main.version=$(VERSION))
ORT_FLAGS := -tags ORT -ldflags "-X example.com/culprit/retrieval/model/ort.builtWith=$(RUNTIME) $(STAMP)"

# The CPU runs int8 graphs and CUDA fp32 ones; a CUDA build may need either.
PRECISIONS := int8 $(if $(filter cuda,$(FLAVOUR)),fp32)
convert_models = $(foreach p,$(PRECISIONS),$(1) models --precision $(p) --into "$(2)/models" >/dev/null &&) true

PACKAGES ?= ./...

# Property tests try the same cases on every run. RAPID_SEED=0 tries new ones.
export RAPID_SEED ?= 1

.PHONY: all demo image test-image binary native install test test-plain test-ort lint ranker clean
.PHONY: dist test-install test-act test-cuda bench vulncheck

all: binary
	@$(call convert_models,bin/culprit,$(RUNTIME)) || echo "make: built without models; culprit will try again when it needs them" >&2

binary: native
	$(ORT_ENV) go build $(ORT_FLAGS) -o bin/culprit ./cmd/culprit

native:
	@scripts/native.sh onnxruntime "$(RUNTIME)" $(FLAVOUR)
	@scripts/native.sh tokenizers "$(TOKENIZERS)"

# This binary does not depend on CACHE. Downloads complete before an earlier install is replaced.
install: native
	$(ORT_ENV) go build -tags ORT -ldflags "-s -w $(STAMP)" -o bin/stripped/culprit ./cmd/culprit
	$(call convert_models,bin/stripped/culprit,$(RUNTIME))
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	rm -rf "$(LIB)"
	$(call convert_models,bin/stripped/culprit,$(LIB))
	cp "$(RUNTIME)"/libonnxruntime* "$(RUNTIME)"/*.txt third_party/NOTICE.txt "$(LIB)/"
	scripts/licenses.sh go >"$(LIB)/go-licenses.txt"
	scripts/licenses.sh rust >"$(LIB)/rust-licenses.txt"
	install -m 755 bin/stripped/culprit "$(DESTDIR)$(PREFIX)/bin/culprit"

LIB = $(DESTDIR)$(PREFIX)/lib/culprit
DIST = culprit-$(or $(VERSION),dev)-$(shell go env GOOS)-$(shell go env GOARCH)$(if $(filter cuda,$(FLAVOUR)),-cuda)

dist:
	GOFLAGS="$$(go env GOFLAGS) -trimpath" $(MAKE) install DESTDIR= PREFIX="dist/$(DIST)"
	cp LICENSE README.md "dist/$(DIST)/"
	COPYFILE_DISABLE=1 tar -C dist -czf "dist/$(DIST).tar.gz" "$(DIST)"
	rm -r "dist/$(DIST)"

test: test-plain test-ort

test-plain:
	go test $(TESTFLAGS) $(PACKAGES)

test-ort: all
	$(ORT_ENV) go test $(ORT_FLAGS) $(TESTFLAGS) $(ORT_PACKAGES)

test-cuda:
	@if nvidia-smi --list-gpus 2>/dev/null; then \
		CULPRIT_TEST_CUDA=1 $(MAKE) test-ort CUDA=1 TESTFLAGS="-count=1 -v -run CUDA"; \
	else echo "skipped: the CUDA checks need an NVIDIA GPU, and nvidia-smi finds none"; fi

# The tag changes nothing in a package that does not import ort.
ORT_PACKAGES = ./cmd/... ./action/internal/search ./retrieval/model/ort ./retrieval/internal/crossencoder

lint: $(GOLANGCI)/golangci-lint $(ACTIONLINT)/actionlint $(PYTHON_TOOLS)/bin/mypy
	go vet $(PACKAGES)
	go vet -tags ORT $(ORT_PACKAGES)
	"$(GOLANGCI)/golangci-lint" run $(PACKAGES)
	"$(GOLANGCI)/golangci-lint" run --build-tags ORT $(ORT_PACKAGES)
	"$(ACTIONLINT)/actionlint" .github/workflows/*.yml examples/*.yml
	"$(PYTHON_TOOLS)/bin/ruff" check .
	"$(PYTHON_TOOLS)/bin/ruff" format --check .
	"$(PYTHON_TOOLS)/bin/mypy" --strict --ignore-missing-imports .

$(GOLANGCI)/golangci-lint:
	GOBIN="$(GOLANGCI)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

$(ACTIONLINT)/actionlint:
	GOBIN="$(ACTIONLINT)" go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12

$(PYTHON_TOOLS)/bin/mypy:
	python3 -m venv "$(PYTHON_TOOLS)"
	"$(PYTHON_TOOLS)/bin/pip" install --quiet ruff==0.17.8 mypy==2.5.0

# docs/benchmarks.md describes the variables and the table.
PYTHON ?= python3
bench: all
	"$(PYTHON)" bench/commands.py --logs "$(LOGS)" --beir "$(BEIR)" --lists "$(LISTS)" $(BENCH)

# It queries vuln.go.dev, so it is not part of lint.
vulncheck:
	go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 -tags ORT ./...

# Fits the built-in search ranker again; CONTRIBUTING.md describes the directories.
ranker: all
	$(ORT_ENV) go run $(ORT_FLAGS) ./retrieval/internal/cmd/fitranker -sets "$(SETS)" -logs "$(LOGS)" -work "$(WORK)" $(FIT)

clean:
	rm -rf bin dist

# The log is pytest's, from a project that lacks a time zone; the issues are samples.
demo: all
	@index=$$(mktemp -d) && trap 'rm -rf "$$index"' EXIT && \
	bin/culprit index --index "$$index" --jsonl examples/demo/issues.jsonl --shareable >&2 && \
	cd examples/demo && ../../bin/culprit analyze --index "$$index" --format markdown test.log

ENGINE ?= docker
ENGINE_BUILD ?= $(ENGINE) build
ENGINE_RUN ?= $(ENGINE) run
IMAGE ?= localhost/culprit

image:
	ENGINE_BUILD="$(ENGINE_BUILD)" scripts/image.sh $(FLAVOUR) --build-arg VERSION=$(VERSION) --tag $(IMAGE)

test-image: image
	CULPRIT_TEST_IMAGE="$(ENGINE_RUN) $(IMAGE)" go test -count=1 -run TestImage -v ./cmd/culprit

test-act: image
	CULPRIT_TEST_ACT="$(IMAGE)" go test -count=1 -run TestAct$$ -v ./cmd/culprit

test-install: dist
	CULPRIT_TEST_ARCHIVE="$(CURDIR)/dist/$(DIST).tar.gz" go test -count=1 -timeout 30m -run TestInstall -v ./cmd/culprit

gpu/action.yml: action.yml scripts/gpu-action.sh
	scripts/gpu-action.sh >$@

# Checks every request and every response of the fake GitHub against the published schemas.
GITHUB_SCHEMAS := $(CACHE)/github-schemas-16.0.0-24.0.0

.PHONY: test-github-schemas
test-github-schemas: $(GITHUB_SCHEMAS)/package/schema.graphql
	CULPRIT_TEST_GITHUB_GRAPHQL="$<" \
	CULPRIT_TEST_GITHUB_OPENAPI="$(GITHUB_SCHEMAS)/package/generated/api.github.com.json" \
	go test ./internal/githubtest ./internal/githubapi ./action/... ./cmd/culprit

$(GITHUB_SCHEMAS)/package/schema.graphql:
	mkdir -p "$(GITHUB_SCHEMAS)"
	cd "$(GITHUB_SCHEMAS)" && npm pack --silent @octokit/graphql-schema@16.0.0 @octokit/openapi@24.0.0 && \
	tar -xzf octokit-openapi-24.0.0.tgz package/generated/api.github.com.json && \
	tar -xzf octokit-graphql-schema-16.0.0.tgz package/schema.graphql
