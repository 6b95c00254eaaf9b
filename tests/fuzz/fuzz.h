/* What the fuzz targets share. docs/internals/testing.md says how to run them and how to add one.
 */
#pragma once

#include "proto/base/alloc.h"
#include "proto/json.h"

enum fuzz_input {
    FUZZ_BYTES,
    FUZZ_JSON, /* one value, or one on each line: most mutations keep it well-formed */
};

struct fuzz_target {
    const char *name;
    enum fuzz_input input;
    void (*run)(struct slice input);
    struct fuzz_target *next;
};

void fuzz_register(struct fuzz_target *target);

/* Ends the program if there is none. */
const struct fuzz_target *fuzz_target_named(const char *name);

#define FUZZ_TARGET(target, kind)                                                                  \
    static void fuzz_##target(struct slice input);                                                 \
    __attribute__((constructor)) static void register_##target(void)                               \
    {                                                                                              \
        static struct fuzz_target entry = { #target, kind, fuzz_##target };                        \
        fuzz_register(&entry);                                                                     \
    }                                                                                              \
    static void fuzz_##target(struct slice input)

/* A property that must hold for every input. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
void fuzz_fail(const char *file, int line, const char *property) __attribute__((noreturn));

bool same_bytes(struct slice a, struct slice b);
bool lies_within(struct slice part, struct slice whole);

/* Valid UTF-8 in which nothing but a line break could steer a terminal. */
bool is_safe_to_show(struct slice text);

/* Whether a call succeeded. If not, it must have said why. Pass a zeroed `err` to the call. */
bool accepted(int result, const struct error *err);

/* The input up to its first NUL, for the caller to free. */
char *text_of(struct slice input);

/* NULL if the input is no JSON. */
cJSON *tree_of(struct slice input);

/* Takes the next few bytes, as a socket might hand them over. The size follows from `whole`, so
 * that a saved input fails in the same way again. False once nothing remains. */
bool take_piece(struct slice *rest, struct slice whole, struct slice *ret);
