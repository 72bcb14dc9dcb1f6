.PHONY: bench-check bench-seeds

$(BUILD)/porcupine: $(wildcard tests/bench/porcupine/*)
	go build -C tests/bench/porcupine -o "$(abspath $@)"

# OPERATIONS=10000000 checks a longer history as well, which takes minutes and 3 GB of disk to make.
bench-check: $(BUILD)/locksim $(BUILD)/porcupine
	@tests/bench/check.sh $^ $(OPERATIONS)

# SEEDS=1000000 runs more short seeds.
bench-seeds: $(BUILD)/locksim
	@tests/bench/seeds.sh $< $(SEEDS)
