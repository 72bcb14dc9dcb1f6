# `make` builds build/locksim and the library, and installs nothing. See README.md for the rest.

VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

# SANITIZE=address,undefined or SANITIZE=thread, with a BUILD folder of its own.
ifdef SANITIZE
override CFLAGS += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer
endif
# CI sets WERROR=-Werror; a newer compiler's warnings shouldn't stop a user's build.
BASE_CFLAGS := -std=c11 -D_GNU_SOURCE -I. -pthread -DLOCKSIM_VERSION='"$(VERSION)"' \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 $(WERROR)

# Asked for only when used, so that the library builds without the simulator's packages.
SIM_PACKAGES := glib-2.0 hiredis sqlite3 yaml-0.1 lua5.4 libuv jansson
SIM_CFLAGS = $(eval SIM_CFLAGS := $$(patsubst -I%,-isystem %,\
	$$(shell $(PKG_CONFIG) --cflags $(SIM_PACKAGES))))$(SIM_CFLAGS)
SIM_LIBS = $(shell $(PKG_CONFIG) --libs $(SIM_PACKAGES)) -lm

CLOCK_SOURCE := sim/virtual/preload/clock.c
SIM_SOURCES := $(filter-out $(CLOCK_SOURCE) sim/cli/main.c,\
	$(sort $(shell find sim reports -name '*.c')))
SIM_OBJECTS := $(SIM_SOURCES:%.c=$(BUILD)/obj/%.o)
CORE_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard lib/core/*.c)))
LIB_OBJECTS := $(CORE_OBJECTS) \
	$(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard lib/runtime/*.c)))
COMMAND_SOURCES := $(sort $(wildcard sim/cli/commands/*.c))
COMMANDS_FLAG := -DCOMMANDS='$(patsubst sim/cli/commands/%.c,X(%),$(COMMAND_SOURCES))'

# Everything but main(), for locksim, tests and benchmarks to link with.
ARCHIVE := $(BUILD)/obj/locksim.a
SHIPPED := $(BUILD)/clock.so $(BUILD)/scenarios $(BUILD)/plots

.PHONY: all demo test clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/locksim

$(BUILD)/locksim: $(BUILD)/obj/sim/cli/main.o $(ARCHIVE) | $(SHIPPED)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(SIM_LIBS) $(LIB_LIBS)

$(ARCHIVE): $(SIM_OBJECTS) $(LIB_OBJECTS)
	@rm -f $@
	@$(AR) qcsT $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(PART_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

PART_CFLAGS = $(SIM_CFLAGS)
$(BUILD)/obj/lib/%.o: PART_CFLAGS = -fPIC -fvisibility=hidden $(LIB_CFLAGS)
$(BUILD)/obj/sim/cli/main.o: PART_CFLAGS += $(COMMANDS_FLAG)
$(BUILD)/obj/sim/cli/main.o: $(COMMAND_SOURCES)

# It is loaded into redis-server, so it never takes a sanitizer.
$(BUILD)/clock.so: $(CLOCK_SOURCE) sim/virtual/preload/clock.h
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) -O2 -fPIC -shared -o $@ $< -ldl

$(BUILD)/scenarios:
	@mkdir -p $(@D)
	ln -sfnr scenarios $@

$(BUILD)/plots:
	@mkdir -p $(@D)
	ln -sfnr reports/plots $@

# These two install the packages that are missing, and then start a make that can see them.
IN_PARALLEL = --no-print-directory --output-sync=target $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

demo:
	@.ci/packages build
	@$(MAKE) -s $(IN_PARALLEL) all
	$(BUILD)/locksim run scenarios/basics scenarios/tutorials

test:
	@.ci/packages build
	@$(MAKE) -s $(IN_PARALLEL) all run-tests

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard lib/*.mk sim/*.mk scenarios/drivers/*.mk tests/*.mk tests/*/*.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
