#include "tests/fuzz/fuzz.h"

#include <stdio.h>

#include "proto/base/utf8.h"

static struct fuzz_target *targets;

void fuzz_register(struct fuzz_target *target)
{
    target->next = targets;
    targets = target;
}

const struct fuzz_target *fuzz_target_named(const char *name)
{
    for (const struct fuzz_target *target = targets; target; target = target->next)
        if (str_eq(target->name, name))
            return target;
    (void)fprintf(stderr, "Name one of these targets:");
    for (const struct fuzz_target *target = targets; target; target = target->next)
        (void)fprintf(stderr, " %s", target->name);
    (void)fprintf(stderr, "\n");
    exit(2);
}

void fuzz_fail(const char *file, int line, const char *property)
{
    (void)fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, property);
    abort();
}

bool same_bytes(struct slice a, struct slice b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.at, b.at, a.len) == 0);
}

bool lies_within(struct slice part, struct slice whole)
{
    uintptr_t offset = (uintptr_t)part.at - (uintptr_t)whole.at;
    return part.len == 0 || (offset <= whole.len && part.len <= whole.len - offset);
}

bool is_safe_to_show(struct slice text)
{
    while (text.len > 0) {
        int32_t character = utf8_next(&text);
        if (character == UTF8_INVALID || (character != '\n' && utf8_is_unsafe(character)))
            return false;
    }
    return true;
}

bool accepted(int result, const struct error *err)
{
    REQUIRE(result >= 0 || err->text[0] != '\0');
    return result >= 0;
}

char *text_of(struct slice input)
{
    return xstrndup((const char *)input.at, input.len);
}

cJSON *tree_of(struct slice input)
{
    struct error ignored;
    cJSON *tree = NULL;
    return json_parse(input, NULL, &tree, &ignored) < 0 ? NULL : tree;
}

bool take_piece(struct slice *rest, struct slice whole, struct slice *ret)
{
    *ret =
        slice_head(*rest, whole.len > 8 * KIB ? KIB : (1 + whole.len % 16) * (1 + whole.len / 256));
    return ret->len > 0 && slice_skip(rest, ret->len);
}
