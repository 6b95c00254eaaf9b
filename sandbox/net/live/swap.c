#include "sandbox/net/live/swap.h"

#include <ctype.h>

#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "proto/base/utf8.h"
#include "proto/json.h"

#define SHORTEST_BASE64_RUN 8
#define ESCAPE_STARTS "%\\&+"

char *swap_spell(const char *text, enum spelling spelling)
{
    struct buf out = { 0 };

    for (const uint8_t *c = (const uint8_t *)text; *c; c++) {
        if (spelling == SPELLING_HEX)
            buf_printf(&out, "%02x", *c);
        else if (spelling == SPELLING_PERCENT && !isalnum(*c) && !strchr("-._~", *c))
            buf_printf(&out, "%%%02X", *c);
        else if (spelling == SPELLING_JSON && *c < ' ')
            buf_printf(&out, "\\u%04x", *c);
        else if (spelling == SPELLING_JSON && strchr("\"\\", *c))
            buf_printf(&out, "\\%c", *c);
        else
            buf_add_char(&out, (char)*c);
    }
    return buf_take(&out);
}

static void note_start(struct swaps *swaps, int first, int second)
{
    swaps->starts[(uint8_t)first][(uint8_t)second / 8] |= (uint8_t)(1 << (uint8_t)second % 8);
}

static bool may_start(const struct swaps *swaps, uint8_t first, uint8_t second)
{
    return swaps->starts[first][second / 8] >> second % 8 & 1;
}

static void note_starts(struct swaps *swaps, const struct swap *swap)
{
    const uint8_t *from = (const uint8_t *)swap->from, *hex = (const uint8_t *)swap->from_hex;

    if (!from[0])
        return;
    note_start(swaps, from[0], from[1]);
    if (!from[1])
        memset(swaps->starts[from[0]], 0xFF, sizeof swaps->starts[0]);
    for (int upper = 0; upper < 4; upper++)
        note_start(swaps, upper & 1 ? toupper(hex[0]) : hex[0],
                   upper & 2 ? toupper(hex[1]) : hex[1]);
    for (const char *escape = ESCAPE_STARTS; *escape; escape++) {
        note_start(swaps, from[0], *escape);
        memset(swaps->starts[(uint8_t)*escape], 0xFF, sizeof swaps->starts[0]);
    }
}

struct swap *swaps_add(struct swaps *swaps, const char *from, const char *to)
{
    struct swap *swap = array_push(swaps->items, swaps->count);

    swap->from = xstrdup(from);
    swap->from_hex = swap_spell(from, SPELLING_HEX);
    for (enum spelling spelling = 0; spelling < SPELLING_COUNT; spelling++)
        swap->to[spelling] = swap_spell(to, spelling);
    note_starts(swaps, swap);
    return swap;
}

void swaps_free(struct swaps *swaps)
{
    for (size_t i = 0; i < swaps->count; i++) {
        free(swaps->items[i].from);
        free(swaps->items[i].from_hex);
        for (enum spelling spelling = 0; spelling < SPELLING_COUNT; spelling++)
            free(swaps->items[i].to[spelling]);
    }
    free(swaps->items);
    *swaps = (struct swaps){ 0 };
}

static bool take_text(struct slice *in, const char *text)
{
    return slice_starts(*in, text) && slice_skip(in, strlen(text));
}

/* Takes a prefix, a number of at most `digits` digits that equals `wanted`, and a suffix. */
static bool take_number(struct slice *in, const char *prefix, int base, int digits,
                        const char *suffix, int32_t wanted)
{
    struct slice rest = *in;
    int32_t number = 0;

    if (!take_text(&rest, prefix))
        return false;
    for (; digits > 0 && rest.len > 0 && hex_digit(rest.at[0]) >= 0; digits--) {
        number = number * base + hex_digit(rest.at[0]);
        (void)slice_skip(&rest, 1);
    }
    if (number != wanted || !take_text(&rest, suffix))
        return false;
    *in = rest;
    return true;
}

/* Takes the secret's next character, if the text has it as an escape. */
static bool take_escaped(struct slice *text, struct slice *secret, enum spelling *spelling)
{
    static const char *const named[][2] = {
        { "/", "\\/" },  { "\"", "\\\"" },   { "\\", "\\\\" },  { "\n", "\\n" },
        { "\r", "\\r" }, { "\t", "\\t" },    { "&", "&amp;" },  { "<", "&lt;" },
        { ">", "&gt;" }, { "\"", "&quot;" }, { "'", "&apos;" },
    };
    uint8_t byte = secret->at[0];
    struct slice after = *secret;
    int32_t character = utf8_next(&after);

    if (take_number(text, "%", 16, 2, "", byte) ||
        (byte != '%' && take_number(text, "%25", 16, 2, "", byte)) ||
        (byte == ' ' && take_text(text, "+"))) {
        *spelling = SPELLING_PERCENT;
        return slice_skip(secret, 1);
    }
    bool taken = take_number(text, "\\u", 16, 4, "", character) ||
                 take_number(text, "&#x", 16, 6, ";", character) ||
                 take_number(text, "&#", 10, 7, ";", character);
    for (size_t i = 0; i < ARRAY_LEN(named) && !taken; i++)
        taken = (uint8_t)named[i][0][0] == byte && take_text(text, named[i][1]);
    if (taken) {
        *spelling = SPELLING_JSON;
        *secret = after;
    }
    return taken;
}

/* How many bytes at the start of `text` spell the secret; 0 if none do. */
static size_t match(struct slice text, const char *from, enum spelling *ret_spelling)
{
    struct slice rest = text, secret = slice_str(from);

    *ret_spelling = SPELLING_PLAIN;
    if (slice_starts(text, from))
        return secret.len;
    while (secret.len > 0 && rest.len > 0) {
        if (strchr(ESCAPE_STARTS, rest.at[0]) && take_escaped(&rest, &secret, ret_spelling))
            continue;
        if (rest.at[0] != secret.at[0])
            return 0;
        (void)slice_skip(&rest, 1);
        (void)slice_skip(&secret, 1);
    }
    return secret.len == 0 ? text.len - rest.len : 0;
}

static size_t match_hex(struct slice text, const char *hex)
{
    size_t len = 0;

    while (hex[len] && len < text.len && tolower(text.at[len]) == hex[len])
        len++;
    return hex[len] ? 0 : len;
}

static const char *replacement_at(const struct swaps *swaps, struct slice text, size_t *ret_len)
{
    bool escape = strchr(ESCAPE_STARTS, text.at[0]);
    const char *to = NULL;

    *ret_len = 0;
    for (const struct swap *swap = swaps->items; swap < swaps->items + swaps->count; swap++) {
        enum spelling spelling = SPELLING_HEX;
        size_t len = match_hex(text, swap->from_hex);
        if (len == 0 && (escape || (uint8_t)swap->from[0] == text.at[0]))
            len = match(text, swap->from, &spelling);
        if (len > *ret_len) {
            *ret_len = len;
            to = swap->to[spelling];
        }
    }
    return to;
}

/* `out` has all of `text` up to `done`, with changes. */
static bool take_over(struct buf *text, struct buf *out, size_t done)
{
    if (done == 0)
        return false;
    buf_add(out, text->data + done, text->len - done);
    buf_free(text);
    *text = *out;
    *out = (struct buf){ 0 };
    return true;
}

bool swaps_apply(const struct swaps *swaps, struct buf *text)
{
    scoped_buf struct buf out = { 0 };
    size_t done = 0, len;

    for (size_t at = 0; at < text->len; at++) {
        if (!may_start(swaps, (uint8_t)text->data[at], (uint8_t)text->data[at + 1]))
            continue;
        const char *to = replacement_at(swaps, slice_of(text->data + at, text->len - at), &len);
        if (!to || at + len <= done)
            continue;

        /* Matches may overlap: one that hid another's start would leave the rest of it bare. */
        if (at > done)
            buf_add(&out, text->data + done, at - done);
        buf_add_str(&out, to);
        done = at + len;
    }
    return take_over(text, &out, done);
}

static size_t run_length(const struct buf *text, size_t at)
{
    size_t end = at;
    while (end < text->len && base64_digit((uint8_t)text->data[end]) >= 0)
        end++;
    return end - at;
}

bool swaps_apply_in_base64(const struct swaps *swaps, struct buf *text,
                           void (*encode)(struct buf *out, struct slice bytes))
{
    scoped_buf struct buf out = { 0 }, bytes = { 0 };
    size_t done = 0;

    for (size_t at = 0, end; swaps->count > 0 && at < text->len; at = end + 1) {
        end = at + run_length(text, at);
        for (size_t start = at; start < at + 4 && start + SHORTEST_BASE64_RUN <= end; start++) {
            size_t len = end - start - ((end - start) % 4 == 1);
            buf_truncate(&bytes, 0);
            if (!base64_decode(&bytes, slice_of(text->data + start, len)) ||
                !swaps_apply(swaps, &bytes))
                continue;
            buf_add(&out, text->data + done, start - done);
            encode(&out, buf_slice(&bytes));
            done = start + len + strspn(text->data + start + len, "=");
            break;
        }
    }
    return take_over(text, &out, done);
}
