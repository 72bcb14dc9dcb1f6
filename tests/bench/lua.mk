.PHONY: bench-lua
bench-lua: $(BUILD)/locksim
	@tests/bench/lua.sh $<
