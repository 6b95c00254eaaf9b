#include "policy/text/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

static const pcre2_code *compiled(struct pattern *pattern)
{
    int code;
    PCRE2_SIZE position;

    if (!pattern->compiled)
        pattern->compiled = pcre2_compile((PCRE2_SPTR)pattern->source, PCRE2_ZERO_TERMINATED, 0,
                                          &code, &position, NULL);
    if (!pattern->compiled)
        abort();
    return pattern->compiled;
}

bool pattern_next(struct pattern *pattern, struct slice text, size_t *offset, struct slice *ret)
{
    static pcre2_match_data *match;

    if (!match && !(match = pcre2_match_data_create(2, NULL)))
        abort();
    int groups =
        pcre2_match(compiled(pattern), text.at, text.len, *offset, PCRE2_NOTEMPTY, match, NULL);
    if (groups < 0)
        return false;
    const PCRE2_SIZE *whole = pcre2_get_ovector_pointer(match);
    const PCRE2_SIZE *span = groups != 1 && whole[2] != PCRE2_UNSET ? whole + 2 : whole;
    *ret = slice_of(text.at + span[0], span[1] - span[0]);
    *offset = whole[1];
    return true;
}

bool pattern_matches(struct pattern *pattern, struct slice text)
{
    size_t offset = 0;
    struct slice match;
    return pattern_next(pattern, text, &offset, &match);
}

void pattern_rewrite(struct pattern *pattern, struct buf *text, pattern_choice *choose,
                     const void *context)
{
    struct slice in = buf_slice(text), match;
    struct buf out = { 0 };
    size_t offset = 0, copied = 0;

    while (pattern_next(pattern, in, &offset, &match)) {
        const char *replacement = choose(match, context);
        size_t start = (size_t)(match.at - in.at);
        if (!replacement)
            continue;
        buf_add(&out, in.at + copied, start - copied);
        buf_add_str(&out, replacement);
        copied = start + match.len;
    }
    if (copied == 0) {
        buf_free(&out);
        return;
    }
    buf_add(&out, in.at + copied, in.len - copied);
    buf_free(text);
    *text = out;
}

static const char *always(struct slice match, const void *replacement)
{
    (void)match;
    return replacement;
}

void pattern_replace(struct pattern *pattern, struct buf *text, const char *replacement)
{
    pattern_rewrite(pattern, text, always, replacement);
}
