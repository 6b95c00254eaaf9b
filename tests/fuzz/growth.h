/* Finds work that grows faster than its input, which a fuzzer's short inputs never show. */
#pragma once

#include "tests/fuzz/fuzz.h"

/* Runs the target with one part of the input repeated many times, and then many more. */
void growth_check(const struct fuzz_target *target, struct slice input);
