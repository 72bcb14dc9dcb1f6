# `make fuzz` runs each libFuzzer target for FUZZ_SECONDS, and `make fuzz-NAME` one of them. They
# need clang. Each line of seeds/NAME.txt starts the corpus; a finding is saved in $(BUILD)/fuzz/.

FUZZ_SECONDS ?= 300
FUZZ_TARGETS := $(basename $(notdir $(wildcard tests/fuzz/seeds/*.txt)))
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_SOURCES := $(wildcard sim/scenario/*.c sim/base/*.c) sim/servers/resp.c \
	sim/locks/driver_message.c sim/check/property.c sim/timing/limits.c \
	sim/timing/distribution.c reports/text.c
FUZZ_CFLAGS = $(BASE_CFLAGS) $(SIM_CFLAGS) -Wno-missing-field-initializers -O1 -g \
	-fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: fuzz $(FUZZ_TARGETS:%=fuzz-%)

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: $(FUZZ_BUILD)/%.fuzzer
	@mkdir -p $(FUZZ_BUILD)/$*
	@n=0; while read -r line; do n=$$((n + 1)); printf %b "$$line" >$(FUZZ_BUILD)/$*/seed-$$n; \
		done <tests/fuzz/seeds/$*.txt
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=30 -artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_BUILD)/$*

$(FUZZ_BUILD)/%.fuzzer: tests/fuzz/fuzzer.c tests/fuzz/targets.h $(FUZZ_SOURCES:%.c=$(FUZZ_BUILD)/obj/%.o)
	clang $(FUZZ_CFLAGS) -fsanitize=fuzzer -DFUZZ_TARGET=fuzz_$* -o $@ $(filter %.c %.o,$^) $(SIM_LIBS)

$(FUZZ_BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	clang $(FUZZ_CFLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

-include $(wildcard $(FUZZ_SOURCES:%.c=$(FUZZ_BUILD)/obj/%.d))
