# The live engine's proxy beside Toxiproxy, which needs Go to build.

TOXIPROXY_VERSION := v2.11.0

.PHONY: bench-proxy

bench-proxy: $(BUILD)/locksim $(BUILD)/toxiproxy/server
	@tests/bench/proxy.sh $^

$(BUILD)/toxiproxy/server:
	GOBIN=$(abspath $(@D)) go install github.com/Shopify/toxiproxy/v2/cmd/server@$(TOXIPROXY_VERSION)
