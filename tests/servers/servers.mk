# `make test-servers` runs the shipped scenarios on the redis-server in PATH and on each of SERVERS,
# which micromamba installs from conda-forge into SERVERS_FOLDER.

SERVERS := redis-6.2 redis-8 valkey-9
SERVERS_FOLDER ?= $(BUILD)/servers

server_package = $(subst -,-server=,$(1))
server_program = $(SERVERS_FOLDER)/$(1)/bin/$(firstword $(subst -, ,$(1)))-server

.PHONY: test-servers

test-servers: $(BUILD)/locksim | $(SERVERS:%=$(SERVERS_FOLDER)/%/conda-meta/history)
	tests/servers/compare.sh $< $(BUILD)/servers-out redis-server \
		$(foreach server,$(SERVERS),$(call server_program,$(server)))

$(SERVERS_FOLDER)/%/conda-meta/history:
	micromamba create --quiet --yes --prefix "$(abspath $(SERVERS_FOLDER))/$*" \
		--override-channels --channel conda-forge $(call server_package,$*)
