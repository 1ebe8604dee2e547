PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
# Modules are compiled on first use, as most of what is installed is never imported.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: render test all-tests quick lint test-peer test-fields test-join test-capo test-image bench dist generate binaries kwok go-programs libvirt libvirt-and-lint

render: $(INSTALLED)  ## Render an example
	@$(BIN)/nodemill render demo -f values/minimal.yaml

test: $(INSTALLED)  ## Every check and test
	@$(MAKE) --no-print-directory --jobs=2 kwok libvirt-and-lint
	@$(MAKE) --no-print-directory --jobs=2 go-programs all-tests

all-tests:  # The first ones mostly wait, which leaves the processors to go-programs.
	$(BIN)/pytest -n 3 -rs --durations=10

quick: export NODEMILL_TEST_SEEDS ?= 60
quick: export NODEMILL_TEST_BAD_DAYS ?= 80
quick: binaries  ## The tests that need no server, with fewer seeds and one Helm
	$(BIN)/pytest -n 2 -k "not helm3" -m "not server and not slow and not peer and not full_guest and not capo and not image"

lint: binaries
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	for helm in helm3 helm4; do \
	  "$$($(BIN)/python -m tools.binaries $$helm)" lint --strict chart -f values/minimal.yaml || exit; \
	done

test-peer: binaries go-programs  ## The tests against the openstack-cluster chart: make test-peer PEER_CHART=path
	PEER_CHART="$(PEER_CHART)" $(BIN)/pytest -m peer

test-fields: binaries go-programs  ## As root: the plan for every key, and every field of Cluster API's pools, and not only a share
	NODEMILL_TEST_ALL_FIELDS=1 $(BIN)/pytest tests/cluster_api/test_plan_for_every_*.py

test-join: binaries libvirt  ## As root: a whole guest joins a cluster with cloud-init and kubeadm
	DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends e2fsprogs fdisk mmdebstrap syslinux-common >/dev/null
	$(BIN)/pytest -m full_guest -s

test-capo: binaries go-programs  ## As root: CAPO makes a cluster's network and first server on the OpenStack lab
	$(BIN)/pytest -m capo

test-image: binaries kwok  ## As root: build the controller's image, and run it against an API server
	DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends buildah mmdebstrap >/dev/null
	$(BIN)/pytest -m image

dist: $(INSTALLED)  ## The wheel, the source archive and the chart package, in dist/
	rm -rf dist
	$(BIN)/python -m tools.dist --tag "$(TAG)"

bench: binaries  ## Time whole commands, beside that chart if given: make bench PEER_CHART=path
	$(BIN)/python -m tools.bench $(if $(PEER_CHART),--peer "$(PEER_CHART)") $(ONLY)

generate: $(INSTALLED)  ## Rewrite all that follows from the schema, and the golden files
	$(BIN)/python -m tools.derived
	$(BIN)/python -m tools.reference
	$(BIN)/nodemill golden update

binaries: $(INSTALLED)
	@$(BIN)/python -m tools.binaries

kwok: $(INSTALLED)
	@$(BIN)/python -m tools.binaries kwok >/dev/null

go-programs: kwok  # in turn, as they share Go packages. Only root can run the Cluster API lab.
	@if [ "$$(id -u)" = 0 ]; then nice $(BIN)/python -m tests.labs.cluster_api; fi

libvirt-and-lint: libvirt  # in turn, as they share the environment
	@$(MAKE) --no-print-directory lint

libvirt: $(INSTALLED)  # Only root can run the libvirt tests, and they say so to anyone else.
	@if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
	  apt-get -qq update && \
	  DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $$(cat tests/labs/libvirt/packages.txt) >/dev/null && \
	  $(BIN)/pip install --quiet --constraint constraints.txt --editable ".[libvirt]"; \
	fi

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]" >&2
	@touch $@
