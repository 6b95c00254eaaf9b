#include "tests/fuzz/growth.h"

#include <stdio.h>
#include <time.h>

#define FIRST_BYTES (8 * KIB)
#define MOST_BYTES (512 * KIB)
#define STEP 4

/* Linear work grows by STEP and quadratic work by its square. Short times are mostly noise. */
#define SUSPECT_RATIO 7
#define FAILING_RATIO 10
#define NOTICEABLE_SECONDS 0.003
#define FAILING_SECONDS 1.0

static uint64_t hash_of(struct slice bytes)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (uint8_t c; slice_u8(&bytes, &c);)
        hash = (hash ^ c) * 0x100000001b3;
    return hash >> 8;
}

/* A few bytes, or all up to the next byte like its first: a list's item, say, or a line. */
static struct slice part_to_repeat(struct slice input)
{
    uint64_t hash = hash_of(input);
    struct slice rest = slice_tail(input, 1 + hash / 8 % input.len);
    const uint8_t *line = memchr(rest.at, '\n', rest.len);

    if (hash % 8 < 3)
        return slice_head(rest, 1 + hash % 8);
    if (hash % 8 == 3 && line)
        (void)slice_skip(&rest, (size_t)(line - rest.at));
    const uint8_t *again = memchr(rest.at + 1, rest.at[0], rest.len - 1);
    return again ? slice_head(rest, (size_t)(again - rest.at)) : rest;
}

static double cpu_seconds(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double seconds_for(const struct fuzz_target *target, struct slice input, struct slice part,
                          size_t bytes)
{
    scoped_buf struct buf stretched = { 0 };
    size_t before = (size_t)(part.at - input.at);

    buf_add_slice(&stretched, slice_head(input, before));
    while (stretched.len < before + bytes)
        buf_add_slice(&stretched, part);
    buf_add_slice(&stretched, slice_tail(input, input.len - before));

    double start = cpu_seconds();
    target->run(buf_slice(&stretched));
    return cpu_seconds() - start;
}

void growth_check(const struct fuzz_target *target, struct slice input)
{
    if (input.len == 0)
        return;
    struct slice part = part_to_repeat(input);
    double earlier = seconds_for(target, input, part, FIRST_BYTES);

    for (size_t bytes = FIRST_BYTES * STEP; bytes <= MOST_BYTES; bytes *= STEP) {
        if (earlier < NOTICEABLE_SECONDS)
            return;
        double seconds = seconds_for(target, input, part, bytes);
        if (seconds > FAILING_SECONDS && seconds > earlier * FAILING_RATIO) {
            (void)fprintf(
                stderr, "%zu bytes at offset %td, repeated: %zu KiB took %.2f s, %zu KiB %.2f s\n",
                part.len, part.at - input.at, bytes / STEP / KIB, earlier, bytes / KIB, seconds);
            fuzz_fail(__FILE__, __LINE__, "time grows in step with the input");
        }
        if (seconds < earlier * SUSPECT_RATIO)
            return;
        earlier = seconds;
    }
}
