VERSION ?= 0.1.0
SOURCE  ?= terraform.local/cargoship/cargoship
MIRROR  ?= $(HOME)/.terraform.d/plugins

PROVIDER    := terraform-provider-cargoship
INSTALL_DIR  = $(MIRROR)/$(SOURCE)/$(VERSION)/$(shell go env GOOS)_$(shell go env GOARCH)

# One setting for every target, so that they share Go's build cache.
export CGO_ENABLED := 0

ifneq ($(filter demo test test-lab,$(MAKECMDGOALS)),)
ifneq ($(shell uname -sm) $(shell id -u),Linux x86_64 0)
$(error make $(MAKECMDGOALS) needs root on x86-64 Linux to boot its hosts; make test-unit does not)
endif
endif

.PHONY: build provider lab install demo test test-unit test-lab lint
.NOTPARALLEL:

build: provider lab

provider:
	go build -ldflags '-X main.version=$(VERSION) -X main.address=$(SOURCE)' -o bin/$(PROVIDER) .

lab:
	go build -o bin/lab ./internal/lab/cmd/lab

install: provider
	mkdir -p '$(INSTALL_DIR)'
	install -m 0755 bin/$(PROVIDER) '$(INSTALL_DIR)/$(PROVIDER)_v$(VERSION)'

demo: build
	@examples/demo/demo.sh

test: lint test-unit test-lab

test-unit:
	go test ./...

test-lab: build
	go test -tags lab -timeout 75m ./internal/lab/... ./acceptance/...

lint: lab
	go vet -tags lab ./...
	tools=$$(bin/lab tools golangci-lint) && "$$tools/golangci-lint" run ./...
	tools=$$(bin/lab tools shellcheck) && git ls-files -z '*.sh' .ci/run | xargs -0 "$$tools/shellcheck"
