#include "proto/schema/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "proto/base/alloc.h"
#include "proto/base/buf.h"

#define MOST_WORK_PER_SEARCH 100000
#define MOST_HEAP_KIB 8192

struct regex {
    pcre2_code *code;
    pcre2_match_context *limits;
    struct work search;
};

static bool starts_with_set(struct slice text)
{
    return text.len >= 2 && text.at[0] == '\\' && text.at[1] && strchr("dDsSwW", text.at[1]);
}

/* JavaScript takes the hyphen in [\w-.] for itself, where PCRE2 sees a broken range. */
static void escape_loose_hyphens(struct slice pattern, struct buf *out)
{
    for (bool after_set = false; pattern.len > 0;) {
        struct slice token = slice_head(pattern, pattern.at[0] == '\\' ? 2 : 1);
        (void)slice_skip(&pattern, token.len);
        if (slice_is(token, "-") && (after_set || starts_with_set(pattern)))
            buf_add_char(out, '\\');
        buf_add_slice(out, token);
        after_set = starts_with_set(token);
    }
}

/* PCRE2's own match limit starts again at each place in the text, so the steps are counted here.
 * One step may scan all of the text. */
static int on_step(pcre2_callout_block *step, void *search)
{
    return work_spend(search, 1 + step->subject_length / 256) ? 0 : PCRE2_ERROR_MATCHLIMIT;
}

static pcre2_code *compile(const struct buf *pattern)
{
    uint32_t options = PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS |
                       PCRE2_NEVER_BACKSLASH_C | PCRE2_AUTO_CALLOUT;
    pcre2_compile_context *dialect = pcre2_compile_context_create(NULL);
    PCRE2_SIZE offset;
    int problem;

    if (!dialect)
        abort();
    /* JavaScript's \u escapes, unless the pattern uses Perl's. */
    if (!strstr(buf_str(pattern), "\\x{"))
        (void)pcre2_set_compile_extra_options(dialect, PCRE2_EXTRA_ALT_BSUX);
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)buf_str(pattern), pattern->len, options, &problem,
                                     &offset, dialect);
    pcre2_compile_context_free(dialect);
    return code;
}

struct regex *regex_compile(struct slice pattern, struct work *work)
{
    scoped_buf struct buf source = { 0 };

    if (pattern.len > REGEX_MOST_BYTES || !work_spend(work, 200 + 10 * pattern.len))
        return NULL;
    escape_loose_hyphens(pattern, &source);
    pcre2_code *code = compile(&source);
    work->guessed |= !code;
    if (!code)
        return NULL;

    struct regex *regex = xcalloc(1, sizeof *regex);
    size_t compiled_bytes = 0;
    regex->code = code;
    regex->limits = pcre2_match_context_create(NULL);
    if (!regex->limits)
        abort();
    (void)pcre2_set_match_limit(regex->limits, MOST_WORK_PER_SEARCH);
    (void)pcre2_set_heap_limit(regex->limits, MOST_HEAP_KIB);
    (void)pcre2_set_callout(regex->limits, on_step, &regex->search);
    (void)pcre2_pattern_info(code, PCRE2_INFO_SIZE, &compiled_bytes);
    (void)work_spend(work, compiled_bytes / 4);
    return regex;
}

void regex_free(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_match_context_free(regex->limits);
    pcre2_code_free(regex->code);
    free(regex);
}

bool regex_finds(struct regex *regex, struct slice text, struct work *work)
{
    if (!work_spend(work, 4 + text.len / 32))
        return false;

    /* Not kept with the pattern, since it holds on to the memory of its deepest search. */
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    if (!match)
        abort();
    regex->search.left = MOST_WORK_PER_SEARCH;
    int result = pcre2_match(regex->code, text.at, text.len, 0, 0, match, regex->limits);
    (void)work_spend(work, MOST_WORK_PER_SEARCH - regex->search.left);
    pcre2_match_data_free(match);
    work->guessed |= result < PCRE2_ERROR_NOMATCH;
    return result >= 0;
}
