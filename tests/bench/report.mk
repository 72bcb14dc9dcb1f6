.PHONY: bench-report

bench-report: $(BUILD)/locksim
	@tests/bench/report.sh $<
