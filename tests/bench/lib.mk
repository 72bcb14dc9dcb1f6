# The library beside Redisson and bare hiredis. These need Java and Maven.

REDISSON_JARS = $(DRIVER_BUILD)/java/redisson-$(REDISSON_VERSION)/lib/*

.PHONY: bench-lib-cycles bench-lib-hand-over bench-lib-keep-alive

LIB_BENCH_PROGRAMS := $(BUILD)/lib-judge $(BUILD)/lib-contestant $(BUILD)/redisson-contestant

bench-lib-cycles: $(LIB_BENCH_PROGRAMS)
	@$< cycles

bench-lib-hand-over: $(LIB_BENCH_PROGRAMS)
	@$< hand-over

bench-lib-keep-alive: $(LIB_BENCH_PROGRAMS)
	@$< keep-alive

$(BUILD)/lib-judge: $(BUILD)/obj/tests/bench/lib/judge.o $(BUILD)/obj/support.a $(ARCHIVE)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(SIM_LIBS) -lcmocka

# It links what a user's program would, so that its memory is the library's.
$(BUILD)/lib-contestant: $(addprefix $(BUILD)/obj/tests/bench/lib/,contestant.o bare.o) \
		$(LIB_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIB_LIBS)

$(BUILD)/redisson-contestant: tests/bench/lib/RedissonContestant.java $(BUILD)/drivers/redisson
	javac -Xlint:all,-classfile,-path -Werror -cp "$(REDISSON_JARS)" -d $@.classes $<
	$(call launcher,java -Dorg.slf4j.simpleLogger.defaultLogLevel=error \
		-cp "$(abspath $@).classes:$(REDISSON_JARS)" RedissonContestant "$$@")
