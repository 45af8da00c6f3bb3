VERSION ?= 0.1.0
SOURCE  ?= terraform.local/cargoship/cargoship
MIRROR  ?= $(HOME)/.terraform.d/plugins
DIST    ?= dist
PLATFORMS ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64 windows_arm64

PROVIDER    := terraform-provider-cargoship
LDFLAGS     := -s -w -X main.version=$(VERSION) -X main.address=$(SOURCE)

# The same settings for every target, so that they share Go's build cache.
export CGO_ENABLED := 0
export GOFLAGS     := $(sort $(shell go env GOFLAGS) -trimpath)

ifneq ($(filter demo bench test test-lab test-soak test-release,$(MAKECMDGOALS)),)
ifneq ($(shell uname -sm) $(shell id -u),Linux x86_64 0)
$(error make $(MAKECMDGOALS) needs root on x86-64 Linux to boot its hosts; make test-unit does not)
endif
endif

.PHONY: build provider lab install dist docs demo bench test test-unit test-lab test-soak test-fuzz test-release lint vulnerabilities
.NOTPARALLEL:

build: provider lab

provider:
	go build -ldflags '$(LDFLAGS)' -o bin/$(PROVIDER) .

lab:
	go build -o bin/lab ./lab/cmd/lab

install: provider
	go run ./tools/dist -unpacked -o '$(MIRROR)/$(SOURCE)' -version '$(VERSION)' -ldflags '$(LDFLAGS)' $(shell go env GOOS)_$(shell go env GOARCH)

# SIGNING_KEY names a GnuPG key that signs the checksums.
dist:
	go run ./tools/dist -key '$(SIGNING_KEY)' -o '$(DIST)/$(SOURCE)' -version '$(VERSION)' -ldflags '$(LDFLAGS)' $(PLATFORMS)

docs: build
	tools=$$(bin/lab tools tofu) && tools/docs.sh write "$$tools/tofu" bin/$(PROVIDER)

demo: build
	@examples/demo/demo.sh

# PARTS narrows it to some of planner, fleet, package, spread, create, recovery, datastore and address.
bench: provider
	go build -o bin/bench ./lab/cmd/bench
	bin/bench $(PARTS)

# The lab's first use is mostly downloads, so they run beside the checks that need none.
test: build
	bin/lab prepare & $(MAKE) lint test-unit; checked=$$?; wait $$! && exit $$checked
	$(MAKE) test-lab

test-unit:
	go test ./...

test-lab: build
	go test -tags lab -p 1 -timeout 75m ./lab/... ./acceptance/...

# Every scenario, on each engine that it is written for. RUN narrows it, as in RUN=TestImport.
# What passes is noted in LEDGER and not run again, so it can be stopped and resumed.
LEDGER ?= bin/soak/$(shell git describe --always --dirty)
test-soak: build
	ACCEPTANCE_SOAK=1 ACCEPTANCE_LEDGER='$(abspath $(LEDGER))' go test -v -count 1 -tags lab -timeout 24h -run '$(RUN)' ./acceptance/

# Each fuzz target in turn, for FUZZTIME.
test-fuzz:
	for file in $$(grep -rl '^func Fuzz' --include '*_test.go' .); do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p' $$file); do \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(or $(FUZZTIME),30s) $$(dirname $$file) || exit; \
		done; \
	done

# OLD and NEW are packages of real releases of one engine, a minor version apart at most.
# IMAGE is one of their images that runs until it is stopped, by default the pause image that they list.
# Its scenarios are those that ask nothing of a stand-in.
RELEASE_SCENARIOS := ^Test(LifeOfACluster|DayTwo|WaysOfK3sAndRKE2|FamiliesOfK3sAndRKE2|Recovery|FleetStaysUp)$$
test-release: build
	@test -f '$(OLD)' -a -f '$(NEW)' || { echo 'usage: make test-release OLD=PACKAGE NEW=PACKAGE [IMAGE=REFERENCE]' >&2; exit 2; }
	ACCEPTANCE_OLD='$(abspath $(OLD))' ACCEPTANCE_NEW='$(abspath $(NEW))' ACCEPTANCE_IMAGE='$(IMAGE)' \
		go test -v -count 1 -tags lab -timeout 3h -run '$(RELEASE_SCENARIOS)' ./acceptance/

# A cache shared between checkouts reports findings against the other's files.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint: build
	go vet -tags lab ./...
	for system in darwin windows; do GOOS=$$system go vet . ./provider/... ./internal/... || exit; done
	tools=$$(bin/lab tools golangci-lint) && "$$tools/golangci-lint" run ./...
	tools=$$(bin/lab tools shellcheck) && git ls-files -z '*.sh' .ci/run | xargs -0 "$$tools/shellcheck"
	tools=$$(bin/lab tools actionlint shellcheck) && PATH="$$tools:$$PATH" actionlint .github/workflows/*.yml examples/github-actions/*.yml
	tools=$$(bin/lab tools tofu) && "$$tools/tofu" fmt -check -diff -recursive examples && tools/docs.sh check "$$tools/tofu" bin/$(PROVIDER)

# It needs Go's vulnerability database: on the web, or a copy that VULNDB names with file://.
vulnerabilities:
	go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 $(if $(VULNDB),-db '$(VULNDB)') .
