# `make bench` runs every target bench-NAME of this folder, one at a time. Each measures beside its
# peer in one run, several times over, and prints medians and ratios.

BENCHMARKS = $(sort $(shell sed -n 's/^\(bench-[a-z-]*\):.*/\1/p' tests/bench/*.mk))

.PHONY: bench bench-simulator

bench:
	@for name in $(BENCHMARKS); do echo "== $$name"; $(MAKE) -s $$name || exit; done

bench-simulator: $(BUILD)/locksim
	@tests/bench/simulator.sh $<
