MODULES := $(patsubst %/go.mod,%,$(wildcard */go.mod))
BIN := bin/skills-fs
export PATH := $(CURDIR)/.ci/node_modules/.bin:$(PATH)

# Each module is checked alone, as someone who imports it would build it.
each = @set -e; for module in $(MODULES); do (cd $$module && GOWORK=off $(1)); done

.PHONY: all build demo test quick soak ci lint tidy-check cross race coverage vulncheck bench bench-gate
.PHONY: binding-python binding-node gen-docs release try-release clean

all: build test

build:
	CGO_ENABLED=0 go build -trimpath -o $(BIN) ./cli/cmd/skills-fs

demo: build
	@mkdir -p build/demo 2> /dev/null || true
	@$(BIN) demo --mountpoint build/demo

test:
	scripts/test

quick:
	go test -short work

soak:
	FAULT_TIME=$${FAULT_TIME:-10m} go test -v -count 1 -timeout 0 ./cli/faults

ci: lint tidy-check cross coverage race try-release

lint:
	GOGC=300 GOLANGCI_LINT_CACHE=$(CURDIR)/build/lint golangci-lint run $(MODULES:%=./%/...)
	ruff check .
	ruff format --check .
	cd py && mypy
	$(MAKE) -C node lint
	eslint --config .ci/eslint.config.mjs .
	shellcheck $$(git grep -l '^#!/usr/bin/env bash' -- ':!*.*')

tidy-check:
	$(call each,go mod tidy -diff)

cross:
	GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cli/cmd/skills-fs
	GOOS=windows GOARCH=amd64 go build -o /dev/null ./cli/cmd/skills-fs

RACE ?= $(MODULES)
race:
	GORACE=atexit_sleep_ms=0 go test -race -short -vet=off $(RACE:%=./%/...)

coverage: test
	scripts/coverage

vulncheck:
	$(call each,go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 ./...)

bench:
	go run ./bench/cmd/table $(BENCH)

bench-gate:
	scripts/bench-gate $(BASE)

binding-python:
	$(MAKE) -C py wheel VERSION=$(VERSION:v%=%)

binding-node:
	$(MAKE) -C node tarball $(if $(VERSION),VERSION=$(VERSION:v%=%))

gen-docs: build
	scripts/gen-docs

release:
	scripts/release $(VERSION)

try-release:
	scripts/try-release
	$(MAKE) -C py try-install
	$(MAKE) -C node try-install

clean:
	rm -rf bin build/cover build/docs build/release
	$(MAKE) -C cshim clean
	$(MAKE) -C node clean
