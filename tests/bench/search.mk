.PHONY: bench-search

bench-search: $(BUILD)/locksim
	@tests/bench/search.sh $<
