# Each tests/AREA/test_NAME.c is a cmocka program, run from the top folder. `make test-AREA` runs
# one area's. The areas `interop` and `slow` are left out of `make test`.

TEST_SOURCES := $(sort $(wildcard tests/*/test_*.c))
TEST_AREAS := $(sort $(patsubst tests/%/,%,$(dir $(TEST_SOURCES))))
TEST_SUPPORT := $(BUILD)/obj/support.a
TEST_CFLAGS = -DBUILD_FOLDER='"$(BUILD)"'

.PHONY: run-tests

$(BUILD)/obj/tests/%.o: PART_CFLAGS += $(TEST_CFLAGS)

$(TEST_SUPPORT): $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/support/*.c))
	@rm -f $@
	@$(AR) qcsT $@ $^

# Linked into the build folder itself, where the shipped files are found.
define test_program
$(BUILD)/$(subst /,-,$(1)): $(BUILD)/obj/$(1).o $(TEST_SUPPORT) $(ARCHIVE) | $(BUILD)/locksim
	$$(CC) $$(CFLAGS) $$(LDFLAGS) -pthread -o $$@ $$^ $$(SIM_LIBS) $$(LIB_LIBS) -lcmocka
.PHONY: run-$(subst /,-,$(1)) test-$(word 2,$(subst /, ,$(1)))
run-$(subst /,-,$(1)): $(BUILD)/$(subst /,-,$(1))
	$$<
test-$(word 2,$(subst /, ,$(1))): run-$(subst /,-,$(1))
endef
$(foreach source,$(TEST_SOURCES),$(eval $(call test_program,$(source:.c=))))

run-tests: $(addprefix test-,$(filter-out interop slow,$(TEST_AREAS)))
