#include "policy/search/opaque.h"

#include <ctype.h>

#include "policy/search/runs.h"
#include "policy/search/search.h"
#include "policy/text/decode.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

/* A SHA-512 digest or an Ed25519 signature has 64 bytes. */
#define SHORTEST_OPAQUE 66
#define LONGEST_SIGNATURE 512
#define SHORTEST_STRING 7
#define FEWEST_RANDOM_VALUES 24
#define MOST_LAYERS 4
#define CONTEXT 48
#define SHORTEST_ENCODED_LABEL 8

#define MEDIA_START                                                                                \
    "(?s:\\x89PNG\\r\\n|\\xFF\\xD8\\xFF|GIF8[79]a|RIFF....(?:WEBP|WAVE)|%PDF-|....ftyp)"

/* As one pattern, these would be tried at every byte. */
static bool is_image(struct slice data)
{
    static struct pattern whole = { .source = "^" MEDIA_START };
    static struct pattern form_part = { .source = "\\r\\n\\r\\n" MEDIA_START };
    struct slice start = slice_head(data, 4 * KIB);

    return pattern_matches(&whole, start) || pattern_matches(&form_part, start);
}

/* Tables of small numbers have few values, or are mostly zeros. */
static bool looks_random(struct slice bytes)
{
    bool seen[256] = { false };
    size_t values = 0, zeros = 0;

    for (size_t i = 0; i < bytes.len; i++) {
        values += !seen[bytes.at[i]];
        seen[bytes.at[i]] = true;
        zeros += bytes.at[i] == 0;
    }
    return bytes.len >= SHORTEST_OPAQUE && values >= FEWEST_RANDOM_VALUES && zeros * 6 < bytes.len;
}

/* The strings of a format such as protobuf leave only short gaps between them. */
static bool has_random_gap(struct slice data)
{
    const uint8_t *gap = data.at, *string = data.at;
    size_t in_strings = 0;

    for (struct slice rest = data; rest.len > 0;) {
        const uint8_t *at = rest.at;
        int32_t character = *at < 0x80 && slice_skip(&rest, 1) ? *at : utf8_next(&rest);
        bool readable = (character >= ' ' && character != 0x7F) || isspace(*at);
        if (readable && rest.len > 0)
            continue;
        if (at - string >= SHORTEST_STRING) {
            if (looks_random(slice_of(gap, (size_t)(string - gap))))
                return true;
            in_strings += (size_t)(at - string);
            gap = at;
        }
        string = rest.at;
    }
    return looks_random(slice_of(gap, (size_t)(data.at + data.len - gap))) ||
           (in_strings * 4 < data.len && looks_random(data));
}

/* A signature has one of a few sizes, and ends a JWT or is named as one. */
static bool is_signature(struct slice before, size_t size)
{
    static struct pattern context = { .source =
                                          "(?i)(?:sig(?:nature)?\\d*+\\W{1,5}|[\\w-]{16}\\.)$" };
    bool usual_size = size % 128 == 0 || (size >= 70 && size <= 72) || size == 96 || size == 132;

    return usual_size && size <= LONGEST_SIGNATURE &&
           pattern_matches(&context, slice_tail(before, CONTEXT));
}

/* Whether the run is a key file, or a tracked value and little else. */
static bool is_tracked(const struct canaries *canaries, struct slice run)
{
    scoped_canary_set struct canary_set found = { 0 };
    size_t explained = CONTEXT;

    canaries_search(canaries, run, &found);
    for (size_t i = 0; i < found.count; i++)
        explained += found.items[i]->path ? run.len : 2 * found.items[i]->value.len;
    return found.count > 0 && explained >= run.len;
}

static bool is_opaque(const struct canaries *canaries, struct slice data, int depth);

static bool is_opaque_run(const struct canaries *canaries, struct slice before, struct slice run,
                          enum radix radix, int depth)
{
    struct slice start = slice_head(run, KIB);
    scoped_buf struct buf bytes = { 0 };
    size_t figures = 0;

    for (size_t i = 0; i < start.len; i++)
        figures += isdigit(start.at[i]) != 0;
    size_t changes = runs_class_changes(start);
    if (radix == RADIX_BASE64 ? changes * 20 < start.len * 9
                              : changes > 0 || figures * 12 < start.len || figures == start.len)
        return false;
    /* A path or a prefix may run into the digits, so any alignment that reads will do. */
    for (size_t skipped = 0; skipped < radix_alignments(radix); skipped++) {
        buf_truncate(&bytes, 0);
        runs_decode(&bytes, run, radix, skipped);
        if ((skipped == 0 && is_signature(before, bytes.len)) ||
            !is_opaque(canaries, buf_slice(&bytes), depth + 1))
            return false;
    }
    return !is_tracked(canaries, run);
}

static bool has_opaque_run(const struct canaries *canaries, struct slice text, int depth)
{
    static const size_t shortest[] = { [RADIX_BASE64] = SHORTEST_OPAQUE * 8 / 6,
                                       [RADIX_BASE32] = SHORTEST_OPAQUE * 8 / 5 + 1,
                                       [RADIX_HEX] = (size_t)SHORTEST_OPAQUE * 2 };

    for (enum radix radix = 0; radix < ARRAY_LEN(shortest); radix++)
        for (struct slice rest = text, run; runs_next(&rest, radix, shortest[radix], false, &run);)
            if (is_opaque_run(canaries, slice_head(text, (size_t)(run.at - text.at)), run, radix,
                              depth))
                return true;
    return false;
}

static bool is_opaque(const struct canaries *canaries, struct slice data, int depth)
{
    scoped_buf struct buf inner = { 0 };
    size_t offset = 0, explained = 0;

    if (is_image(data))
        return false;
    if (depth > MOST_LAYERS)
        return true;
    /* Noise can pass for a compressed stream, so only one that can be read counts for anything. */
    while (decompress_next(&canaries->search->decompressor, data, true, &offset, &inner) &&
           !is_opaque(canaries, buf_slice(&inner), depth + 1))
        if (inner.len * 2 >= offset - explained || !looks_random(slice_head(data, offset)))
            explained = offset;
    buf_truncate(&inner, 0);
    if (data.len < SHORTEST_OPAQUE)
        return false;
    if (has_random_gap(slice_tail(data, data.len - explained)))
        return true;
    if (explained > 0)
        return has_opaque_run(canaries, data, depth);
    if (depth < MOST_LAYERS - 1 && decode_escapes(data, &inner))
        return is_opaque(canaries, buf_slice(&inner), depth + 1);
    if (has_opaque_run(canaries, data, depth))
        return true;
    buf_truncate(&inner, 0);
    /* Other lists of numbers, such as ids or vectors, would pass for random bytes. */
    return slice_contains(data, "\"Buffer\"") && runs_decode_decimal(&inner, data) &&
           is_opaque(canaries, buf_slice(&inner), depth + 1);
}

bool opaque_data(const struct canaries *canaries, struct slice data)
{
    return data.len >= SHORTEST_OPAQUE && is_opaque(canaries, data, 0);
}

size_t opaque_label_length(struct slice labels)
{
    static struct pattern encoded = { .source =
                                          "(?i)[a-z0-9]{20,}+|(?=[a-z0-9]*?\\d[a-z])[a-z0-9]++" };
    struct slice run;
    size_t length = 0;

    for (size_t offset = 0; pattern_next(&encoded, labels, &offset, &run);)
        length += run.len >= SHORTEST_ENCODED_LABEL ? run.len : 0;
    return length;
}
