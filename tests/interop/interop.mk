# Runs of real libraries that take too long for `make test-interop`.

.PHONY: conformance redisson-agreement

run-tests-interop-test_libraries: | drivers

# Prints the tables of docs/conformance.md.
conformance: $(BUILD)/locksim drivers
	rm -rf $(BUILD)/conformance
	tests/interop/conformance.sh $(BUILD) $(BUILD)/conformance

# Compares the Lua `redisson` with real Redisson on every hazard and on its own scenarios.
redisson-agreement: $(BUILD)/locksim $(BUILD)/drivers/redisson
	LOCK=redisson DRIVER=$(BUILD)/drivers/redisson tests/live/agreement.sh $< \
		$(filter-out %/quorum-restarts.yaml,$(wildcard scenarios/conformance*/*.yaml)) \
		$$(grep -rlE --include='*.yaml' '^lock: .*use: redisson' scenarios | sort)
