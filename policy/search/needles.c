#include "policy/search/needles.h"

#include <ctype.h>

#include "policy/search/distinctive.h"
#include "policy/search/runs.h"
#include "proto/base/alloc.h"
#include "proto/base/base64.h"

/* A distinctive match has at least 13 characters, so it covers one of the indexed grams. */
#define GRAM 8
#define GRAM_STRIDE 5
#define FILTER_BITS 18

struct needle {
    const struct canary *canary;
    const char *how;
    size_t start, len; /* in `letters` and `weights` */
};

struct gram {
    uint64_t letters;
    uint32_t needle, offset;
    uint32_t next; /* in its bucket, counted from 1 */
};

/* A secret with too little in it to be matched loosely or in part. */
struct literal {
    const struct canary *canary;
    struct slice text;
};

struct needles {
    const struct canary *first_canary;
    size_t *found_in_round; /* by canary */
    struct needle *items;
    struct gram *grams;
    struct literal *literals;
    size_t count, gram_count, literal_count;
    struct buf letters, weights, squeezed;
    uint32_t *buckets;
    size_t bucket_count;
    uint8_t filter[(1 << FILTER_BITS) / 8];
    uint8_t folded[256]; /* 0 for a byte that is ignored */
};

static uint64_t gram_at(const char *at)
{
    uint64_t letters;
    memcpy(&letters, at, sizeof letters);
    return letters;
}

static size_t hash_of(uint64_t letters)
{
    return letters * 0x9E3779B97F4A7C15U >> (64 - FILTER_BITS);
}

static void add_gram(struct needles *needles, size_t offset)
{
    const struct needle *needle = &needles->items[needles->count - 1];
    *array_push(needles->grams, needles->gram_count) =
        (struct gram){ gram_at(needles->letters.data + needle->start + offset),
                       (uint32_t)needles->count - 1, (uint32_t)offset, 0 };
}

/* With no weights, only the whole needle matches. */
static void add_needle(struct needles *needles, const struct canary *canary, const char *how,
                       struct slice text, const uint8_t *weights)
{
    struct needle needle = { canary, how, needles->letters.len, 0 };
    char *letters = buf_reserve(&needles->letters, text.len);
    char *kept_weights = buf_reserve(&needles->weights, text.len);

    for (size_t i = 0; i < text.len; i++) {
        letters[needle.len] = (char)needles->folded[text.at[i]];
        kept_weights[needle.len] = (char)(weights ? weights[i] : 0);
        needle.len += letters[needle.len] != 0;
    }
    buf_grew(&needles->letters, needle.len);
    buf_grew(&needles->weights, needle.len);
    *array_push(needles->items, needles->count) = needle;
    if (!weights && needle.len >= GRAM)
        add_gram(needles, needle.len - GRAM);
    for (size_t at = 0; weights && at + GRAM <= needle.len; at += GRAM_STRIDE)
        if (gram_at(kept_weights + at) != 0)
            add_gram(needles, at);
}

/* Base64 that has lost its case, as in a host name, can't be decoded but can still be matched. */
static void add_base64_needles(struct needles *needles, const struct canary *canary,
                               const uint8_t *weights)
{
    for (size_t skipped = 0; skipped < 3; skipped++) {
        scoped_buf struct buf digits = { 0 };
        size_t len = (canary->value.len - skipped) / 3 * 3;
        base64_encode(&digits, slice_of(canary->value.at + skipped, len));
        scoped_free uint8_t *spread = xmalloc(digits.len + 1);
        for (size_t i = 0; i < digits.len; i++)
            spread[i] = (uint8_t)(weights[skipped + i * 3 / 4] * 2 / 3);
        add_needle(needles, canary, "base64-encoded", buf_slice(&digits), spread);
    }
}

static void add_secret(struct needles *needles, const struct canary *canary)
{
    scoped_free uint8_t *weights = distinctive_weights(canary);
    struct slice password = distinctive_password(canary->value);
    size_t total = 0;

    for (size_t i = 0; i < canary->value.len; i++)
        total += weights[i];
    if (password.len > 0)
        *array_push(needles->literals, needles->literal_count) =
            (struct literal){ canary, password };
    if (total < DISTINCTIVE_WEIGHT) {
        *array_push(needles->literals, needles->literal_count) =
            (struct literal){ canary, canary->value };
        return;
    }
    for (enum twist twist = 0; twist < TWIST_COUNT; twist++) {
        scoped_buf struct buf text = { 0 }, moved = { 0 };
        twist_add(&text, canary->value, twist);
        twist_add(&moved, slice_of(weights, canary->value.len), twist & TWIST_REVERSED);
        add_needle(needles, canary, twist_name(twist), buf_slice(&text), buf_slice(&moved).at);
    }
    add_base64_needles(needles, canary, weights);
}

struct needles *needles_build(const struct canaries *canaries)
{
    struct needles *needles = xcalloc(1, sizeof *needles);
    scoped_strmap struct strmap values = { 0 };

    needles->first_canary = canaries->items;
    needles->found_in_round = xcalloc(canaries->count + 1, sizeof(size_t));
    for (int c = 0; c < 128; c++)
        needles->folded[c] = (uint8_t)(isalnum(c) ? tolower(c) : 0);
    for (size_t i = 0; i < canaries->count; i++) {
        const struct canary *canary = &canaries->items[i];
        if (canary->origin == CANARY_ARGUMENT)
            add_needle(needles, canary, NULL, distinctive_run(canary->value), NULL);
        else if (!canary->untracked && strmap_add(&values, (const char *)canary->value.at))
            add_secret(needles, canary);
    }
    needles->bucket_count = needles->gram_count + 1;
    needles->buckets = xcalloc(needles->bucket_count, sizeof *needles->buckets);
    /* Backwards, so that a bucket offers a canary's plainest needle first. */
    for (size_t i = needles->gram_count; i > 0; i--) {
        size_t hash = hash_of(needles->grams[i - 1].letters);
        needles->filter[hash / 8] |= (uint8_t)(1 << hash % 8);
        needles->grams[i - 1].next = needles->buckets[hash % needles->bucket_count];
        needles->buckets[hash % needles->bucket_count] = (uint32_t)i;
    }
    return needles;
}

void needles_free(struct needles *needles)
{
    free(needles->found_in_round);
    free(needles->items);
    free(needles->grams);
    free(needles->literals);
    free(needles->buckets);
    buf_free(&needles->letters);
    buf_free(&needles->weights);
    buf_free(&needles->squeezed);
    free(needles);
}

/* Whether the gram, met at `at` in the squeezed text, is part of a distinctive match. */
static bool extends(const struct needles *needles, const struct gram *gram, size_t at, size_t *work)
{
    const struct needle *needle = &needles->items[gram->needle];
    const char *letters = needles->letters.data + needle->start, *text = needles->squeezed.data;
    size_t from = gram->offset, len = 0, weight = 0;

    for (; from > 0 && at > 0 && letters[from - 1] == text[at - 1]; at--)
        from--;
    /* The NUL after the text ends this. */
    for (; from + len < needle->len && letters[from + len] == text[at + len]; len++)
        weight += (uint8_t)needles->weights.data[needle->start + from + len];
    *work += len;
    return weight >= DISTINCTIVE_WEIGHT || len == needle->len;
}

/* A short number turns up inside longer ones by chance, so it must stand alone. */
static bool holds_literal(struct slice text, struct slice literal)
{
    const uint8_t *end = text.at + text.len;
    bool is_number = true;

    for (size_t i = 0; i < literal.len; i++)
        is_number &= isxdigit(literal.at[i]) != 0;
    for (const uint8_t *at = text.at;
         (at = memmem(at, (size_t)(end - at), literal.at, literal.len)); at++)
        if (!is_number || ((at == text.at || !isalnum(at[-1])) &&
                           (at + literal.len == end || !isalnum(at[literal.len]))))
            return true;
    return false;
}

static void squeeze(struct needles *needles, struct slice text)
{
    size_t len = 0;

    buf_truncate(&needles->squeezed, 0);
    char *out = buf_reserve(&needles->squeezed, text.len);
    for (size_t i = 0; i < text.len; i++) {
        uint8_t letter = needles->folded[text.at[i]];
        out[len] = (char)letter;
        len += letter != 0;
    }
    buf_grew(&needles->squeezed, len);
}

size_t needles_scan(struct needles *needles, struct slice text, size_t round, size_t most_work,
                    needle_found *found, void *context)
{
    size_t work = 0;

    squeeze(needles, text);
    for (size_t at = 0; at + GRAM <= needles->squeezed.len; at++) {
        uint64_t letters = gram_at(needles->squeezed.data + at);
        size_t hash = hash_of(letters);
        if (!(needles->filter[hash / 8] >> hash % 8 & 1))
            continue;
        for (uint32_t i = needles->buckets[hash % needles->bucket_count]; i > 0; work++) {
            const struct gram *gram = &needles->grams[i - 1];
            i = gram->next;
            if (gram->letters != letters)
                continue;
            const struct needle *needle = &needles->items[gram->needle];
            size_t *last = &needles->found_in_round[needle->canary - needles->first_canary];
            if (*last != round && extends(needles, gram, at, &work)) {
                *last = round;
                found(context, needle->canary, needle->how);
            }
        }
        if (work > most_work)
            break;
    }
    for (size_t i = 0; i < needles->literal_count; i++)
        if (holds_literal(text, needles->literals[i].text))
            found(context, needles->literals[i].canary, NULL);
    return work;
}
