# What the library's tests need beyond the common rules.

$(BUILD)/obj/tests/lib/%.o: PART_CFLAGS += $(LIB_CFLAGS)
run-tests-lib-test_examples: | $(LIB_EXAMPLES)
run-tests-interop-test_redisson: | $(BUILD)/drivers/redisson
