/* Finds work that grows faster than its input, which a fuzzer's short inputs never show. It repeats
 * one part of an input many times, then many more, and compares the target's times. */
#include <fcntl.h>
#include <stdio.h>

#include "proto/base/clock.h"
#include "proto/base/fd.h"
#include "tests/fuzz/fuzz.h"

#define FIRST_BYTES (16 * KIB)
#define MOST_BYTES MIB

/* With each step linear work grows fourfold, and quadratic work sixteenfold. */
#define STEP 4
#define SUSPECT_RATIO 7
#define FAILING_RATIO 10
#define NOTICEABLE_SECONDS 0.001
#define FAILING_SECONDS 0.5

struct stretch {
    struct slice before, part, after;
    /* Where each copy gets letters of its own, so that copies aren't folded into one; or 0. */
    size_t letters_at;
};

static size_t below(size_t bound)
{
    return bound > 0 ? (size_t)random() % bound : 0;
}

static size_t end_of_some_word(struct slice part)
{
    size_t at = below(part.len);
    while (at < part.len && !strchr("\"=:.@ ", part.at[at]))
        at++;
    return at;
}

/* A few bytes, or all up to the next byte like its first: a list's item, say, or a line. */
static struct stretch choose_stretch(struct slice input)
{
    static const char separators[] = "\n\n,,{ ";
    struct slice rest = slice_tail(input, 1 + below(input.len));
    const uint8_t *separator = memchr(rest.at, separators[below(strlen(separators))], rest.len);
    size_t len = 1 + below(4);

    if (separator && below(2))
        (void)slice_skip(&rest, (size_t)(separator - rest.at));
    const uint8_t *again = memchr(rest.at + 1, rest.at[0], rest.len - 1);
    if (again && below(3))
        len = (size_t)(again - rest.at);
    struct slice part = slice_head(rest, len);
    return (struct stretch){ slice_head(input, input.len - rest.len), part,
                             slice_tail(rest, rest.len - part.len),
                             below(2) ? end_of_some_word(part) : 0 };
}

static void write_stretched(struct buf *out, const struct stretch *stretch, size_t bytes)
{
    size_t split = stretch->letters_at;

    buf_truncate(out, 0);
    buf_add_slice(out, stretch->before);
    for (size_t copy = 0; out->len < stretch->before.len + bytes; copy++) {
        buf_add_slice(out, slice_head(stretch->part, split));
        for (size_t left = split > 0 ? copy : 0; left > 0; left /= 26)
            buf_add_char(out, (char)('a' + left % 26));
        buf_add_slice(out, slice_tail(stretch->part, stretch->part.len - split));
    }
    buf_add_slice(out, stretch->after);
}

static double seconds_for(const struct fuzz_target *target, struct slice input)
{
    clock_t start = clock();
    target->run(input);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

/* If so, `stretched` is left with the input that shows it. */
static bool grows_too_fast(const struct fuzz_target *target, const struct stretch *stretch,
                           struct buf *stretched)
{
    double earlier = 0;

    for (size_t bytes = FIRST_BYTES; bytes <= MOST_BYTES; bytes *= STEP) {
        write_stretched(stretched, stretch, bytes);
        double seconds = seconds_for(target, buf_slice(stretched));
        if (earlier > 0 && seconds > FAILING_SECONDS && seconds > earlier * FAILING_RATIO) {
            printf("%zu KiB took %.2f s, but %zu KiB took %.2f s\n", bytes / STEP / KIB, earlier,
                   bytes / KIB, seconds);
            return true;
        }
        if (seconds < NOTICEABLE_SECONDS || seconds < earlier * SUSPECT_RATIO)
            break;
        earlier = seconds;
    }
    return false;
}

static void save(const char *prefix, size_t number, struct slice input)
{
    scoped_free char *path = xformat("%s%zu", prefix, number);
    scoped_fd int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);

    if (file < 0 || fd_write_all(file, input) < 0)
        printf("cannot save the input as %s: %m\n", path);
    else
        printf("the input is saved as %s\n", path);
    (void)fflush(stdout);
}

int main(int argc, char **argv)
{
    if (argc < 5) {
        (void)fprintf(stderr, "Usage: growth TARGET SECONDS PREFIX_FOR_FAILURES INPUT...\n");
        return 2;
    }
    const struct fuzz_target *target = fuzz_target_named(argv[1]);
    int64_t deadline = clock_ms() + 1000 * strtol(argv[2], NULL, 10);
    size_t tries = 0, failures = 0;

    srandom((unsigned)deadline);
    for (; clock_ms() < deadline; tries++) {
        scoped_buf struct buf input = { 0 }, stretched = { 0 };
        struct error err;

        if (file_read(AT_FDCWD, argv[4 + below((size_t)argc - 4)], MOST_BYTES, &input, &err) < 0) {
            (void)fprintf(stderr, "%s\n", err.text);
            return 2;
        }
        if (input.len == 0)
            continue;
        struct stretch stretch = choose_stretch(buf_slice(&input));
        if (grows_too_fast(target, &stretch, &stretched))
            save(argv[3], ++failures, buf_slice(&stretched));
    }
    printf("%-10s %10zu stretches %4zu too slow\n", target->name, tries, failures);
    return failures > 0;
}
