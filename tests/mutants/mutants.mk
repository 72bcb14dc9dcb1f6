# `make mutants` breaks the core in many ways, one at a time, and checks that a shipped scenario
# catches each. MUTANTS='name ...' picks some.

.PHONY: mutants

mutants: $(BUILD)/locksim
	@BUILD='$(BUILD)' \
	COMPILE='$(CC) $(subst ',,$(BASE_CFLAGS)) $(LIB_CFLAGS) $(CPPFLAGS) $(CFLAGS) -O0 -w' \
	LINK='$(LDFLAGS) $(BUILD)/obj/sim/cli/main.o $(ARCHIVE) $(SIM_LIBS) $(LIB_LIBS)' \
	tests/mutants/run.sh $(MUTANTS)
