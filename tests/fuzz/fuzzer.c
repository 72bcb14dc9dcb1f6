/* libFuzzer's entry point. The build names the target. */
#include "tests/fuzz/targets.h"

#ifndef FUZZ_TARGET
#define FUZZ_TARGET fuzz_scenario
#endif

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    FUZZ_TARGET((const char *)bytes, size);
    return 0;
}
