/* Short forms for tests that run one scenario and question its history. */
#pragma once

#include "tests/support/run.h"

/* Writes the text to case.yaml, and runs it into `out`. */
#define assert_simulation(box, status, text)                                                       \
    (sandbox_write(box, "case.yaml", text),                                                        \
     assert_locksim(box, status, "run case.yaml --out out --force --no-report"))

#define assert_query(box, sql, answer) assert_string_equal(sandbox_query(box, "out", sql), answer)
