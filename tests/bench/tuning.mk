.PHONY: bench-tuning

bench-tuning: $(BUILD)/locksim
	@tests/bench/tuning.sh $<
