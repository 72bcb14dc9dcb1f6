# `make lint` checks everything; FILES='...' narrows `make format` and `make tidy`.

sources = $(sort $(shell find lib sim reports tests scenarios docs -name '$(1)' -not -path '*/node_modules/*'))
FILES ?= $(call sources,*.[ch])
TIDY_FLAGS = $(BASE_CFLAGS) $(SIM_CFLAGS) $(LIB_CFLAGS) $(TEST_CFLAGS) $(COMMANDS_FLAG) -Ilib

.PHONY: lint format tidy

lint: tidy
	@clang-format --dry-run --Werror $(FILES)
	@shellcheck .ci/run .ci/packages $(call sources,*.sh)
	@luacheck --quiet $(call sources,*.lua)

format:
	@clang-format -i $(FILES)

tidy: $(addprefix tidy/,$(filter %.c,$(FILES)))

tidy/%:
	@output=$$(clang-tidy --quiet $* -- $(TIDY_FLAGS) 2>&1) || { echo "$$output"; exit 1; }
