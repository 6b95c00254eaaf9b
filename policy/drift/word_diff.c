#include "policy/drift/word_diff.h"

#include <ctype.h>

#include "proto/base/alloc.h"
#include "proto/base/buf.h"

#define CONTEXT_WORDS 4
#define SHOWN_RUN_WORDS 60
/* Aligning takes the product of the two lengths. Beyond this, the middle is shown as replaced. */
#define MOST_ALIGNED_WORDS 500

struct words {
    struct slice *items;
    size_t count;
};

static bool next_word(struct slice *text, struct slice *ret)
{
    size_t len = 0;
    while (text->len > 0 && isspace(text->at[0]))
        (void)slice_skip(text, 1);
    while (len < text->len && !isspace(text->at[len]))
        len++;
    return slice_take(text, len, ret) && len > 0;
}

static bool same_word(struct slice a, struct slice b)
{
    return a.len == b.len && memcmp(a.at, b.at, a.len) == 0;
}

bool word_diff_same(const char *before, const char *after)
{
    struct slice old = slice_str(before), new = slice_str(after), a = old, b = new;
    for (;;) {
        bool more_old = next_word(&old, &a), more_new = next_word(&new, &b);
        if (!more_old || !more_new)
            return more_old == more_new;
        if (!same_word(a, b))
            return false;
    }
}

static struct words split(const char *text)
{
    struct words words = { 0 };
    struct slice rest = slice_str(text), word;
    while (next_word(&rest, &word))
        *array_push(words.items, words.count) = word;
    return words;
}

static struct words part(struct words words, size_t from, size_t to)
{
    return (struct words){ from < to ? words.items + from : NULL, to - from };
}

/* Shows the first `head` and the last `tail` words of a run. */
static void add_run(struct buf *out, const char *open, struct words run, const char *close,
                    size_t head, size_t tail)
{
    if (run.count == 0)
        return;
    buf_printf(out, "%s%s", out->len ? " " : "", open);
    for (size_t i = 0; i < run.count; i++) {
        buf_add_str(out, i ? " " : "");
        if (i == head && run.count > head + tail + 1) {
            buf_add_str(out, "…");
            i = run.count - tail - 1;
        } else {
            buf_add_slice(out, run.items[i]);
        }
    }
    buf_add_str(out, close);
}

static void add_change(struct buf *out, struct words removed, struct words added)
{
    add_run(out, "[-", removed, "-]", SHOWN_RUN_WORDS / 2, CONTEXT_WORDS);
    add_run(out, "{+", added, "+}", SHOWN_RUN_WORDS, CONTEXT_WORDS);
}

/* Entry (i, j) is the length of the longest common subsequence of old[i..] and new[j..]. */
static uint16_t *common_lengths(struct words old, struct words new)
{
    size_t width = new.count + 1;
    uint16_t *table = xcalloc((old.count + 1) * width, sizeof *table);

    for (size_t i = old.count; i-- > 0;) {
        for (size_t j = new.count; j-- > 0;) {
            uint16_t *at = &table[i * width + j], best = at[1] > at[width] ? at[1] : at[width];
            *at = same_word(old.items[i], new.items[j]) ? at[width + 1] + 1 : best;
        }
    }
    return table;
}

static void add_aligned(struct buf *out, struct words old, struct words new)
{
    scoped_free uint16_t *table = common_lengths(old, new);
    size_t width = new.count + 1;

    for (size_t i = 0, j = 0; i < old.count || j < new.count;) {
        size_t old_from = i, new_from = j;
        while (i < old.count && j < new.count && !same_word(old.items[i], new.items[j]))
            ++*(table[(i + 1) * width + j] >= table[i * width + j + 1] ? &i : &j);
        if (i == old.count || j == new.count) {
            i = old.count;
            j = new.count;
        }
        add_change(out, part(old, old_from, i), part(new, new_from, j));
        for (old_from = i; i < old.count && j < new.count &&same_word(old.items[i], new.items[j]);
             j++)
            i++;
        add_run(out, "", part(old, old_from, i), "", CONTEXT_WORDS, CONTEXT_WORDS);
    }
}

char *word_diff(const char *before, const char *after)
{
    struct words old = split(before), new = split(after);
    size_t shorter = old.count < new.count ? old.count : new.count, head = 0, tail = 0;
    struct buf out = { 0 };

    while (head < shorter && same_word(old.items[head], new.items[head]))
        head++;
    while (head + tail < shorter &&
           same_word(old.items[old.count - 1 - tail], new.items[new.count - 1 - tail]))
        tail++;
    struct words removed = part(old, head, old.count - tail),
                 added = part(new, head, new.count - tail);

    add_run(&out, "", part(old, 0, head), "", 0, CONTEXT_WORDS);
    if (removed.count > MOST_ALIGNED_WORDS || added.count > MOST_ALIGNED_WORDS)
        add_change(&out, removed, added);
    else
        add_aligned(&out, removed, added);
    add_run(&out, "", part(old, old.count - tail, old.count), "", CONTEXT_WORDS, 0);
    free(old.items);
    free(new.items);
    return buf_take(&out);
}
