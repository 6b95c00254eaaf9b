/* Peels encodings off data, and scans each reading for canaries. A wrong guess decodes to noise, in
 * which nothing more is found to peel, so the tree of readings stays small. */
#include "policy/search/search.h"

#include "policy/search/needles.h"
#include "policy/search/runs.h"
#include "policy/text/decode.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

/* Three disguises, and what the protocols around them add. */
#define MOST_LAYERS 6
#define MOST_WORK (2048 * MIB)
#define COST_OF_READING 32
#define SHORTEST_TEXT 8
#define SHORTEST_TWISTED 18
#define LONGEST_TWISTED (256 * KIB)

/* One step from the data to a reading of it. */
struct layer {
    const struct layer *outer;
    const char *encoding, *twist; /* each NULL if it isn't worth telling */
    int depth;
};

struct reading {
    struct search *search;
    struct canary_set *found;
    struct layer layer;
};

struct search *search_new(const struct canaries *canaries)
{
    struct search *search = xcalloc(1, sizeof *search);
    search->needles = needles_build(canaries);
    return search;
}

void search_free(struct search *search)
{
    needles_free(search->needles);
    decompressor_free(&search->decompressor);
    free(search);
}

bool search_was_cut(const struct search *search)
{
    return search->cut || search->decompressor.cut;
}

static bool afford(struct search *search, size_t work)
{
    search->work += work + COST_OF_READING;
    search->cut |= search->work > MOST_WORK;
    return search->work <= MOST_WORK;
}

static void add_step(struct buf *how, const char *step)
{
    if (step)
        buf_printf(how, "%s%s", how->len > 0 ? ", then " : "", step);
}

static void note_found(void *context, const struct canary *canary, const char *own_disguise)
{
    const struct reading *reading = context;
    struct canary_set *found = reading->found;
    scoped_buf struct buf how = { 0 };

    add_step(&how, own_disguise);
    for (const struct layer *layer = &reading->layer; layer; layer = layer->outer) {
        add_step(&how, layer->encoding);
        add_step(&how, layer->twist);
    }
    canary_set_add_as(found, canary, how.len > 0 ? buf_str(&how) : NULL);
}

static void scan(struct reading *reading, struct slice text)
{
    struct search *search = reading->search;
    size_t left = search->work < MOST_WORK ? MOST_WORK - search->work : 0;

    /* Even with nothing left, there is enough for a plain secret. */
    (void)afford(search, needles_scan(search->needles, text, search->round, left + text.len,
                                      note_found, reading));
}

static struct reading inside(const struct reading *outer, const char *encoding, const char *twist)
{
    return (struct reading){ outer->search,
                             outer->found,
                             { &outer->layer, encoding, twist, outer->layer.depth + 1 } };
}

static bool is_text(uint8_t c)
{
    return (uint8_t)(c - ' ') < 0x5F || c == '\n' || c == '\r' || c == '\t' || c == 0;
}

/* Takes the next stretch of ASCII or UTF-16 text. */
static bool next_text(struct slice *rest, struct slice *ret)
{
    for (size_t start = 0; start + SHORTEST_TEXT <= rest->len;) {
        size_t back = start + SHORTEST_TEXT, end = back;
        while (back > start && is_text(rest->at[back - 1]))
            back--;
        if (back > start) {
            start = back;
            continue;
        }
        while (end < rest->len && is_text(rest->at[end]))
            end++;
        return slice_skip(rest, start) && slice_take(rest, end - start, ret);
    }
    return false;
}

static void read_bytes(struct reading reading, struct slice data, bool aligned);

/* Most runs are names and paths, or a chance stretch of another radix. */
static bool is_worth_decoding(struct slice run, enum radix radix)
{
    struct slice start = slice_head(run, KIB);

    if (memcmp(run.at, run.at + 1, run.len - 1) == 0)
        return false;
    if (radix == RADIX_BASE64) {
        size_t changes = runs_class_changes(start);
        return changes >= 16 || changes * 5 >= run.len * 2 || run.len > KIB;
    }
    size_t case_changes = 0;
    for (size_t i = 1; radix == RADIX_BASE32 && i < start.len; i++)
        case_changes += start.at[i] >= 'A' && start.at[i - 1] >= 'A' &&
                        (start.at[i] ^ start.at[i - 1]) & ('a' - 'A');
    return case_changes * 10 <= start.len;
}

static void read_run(const struct reading *reading, struct slice run, enum radix radix)
{
    scoped_buf struct buf twisted = { 0 }, bytes = { 0 };
    enum twist twists = run.len < SHORTEST_TWISTED || run.len > LONGEST_TWISTED ? 1
                        : radix >= RADIX_HEX                                    ? TWIST_ROT13
                                                                                : TWIST_COUNT;

    for (enum twist twist = 0; twist < twists; twist++) {
        buf_truncate(&twisted, 0);
        if (twist != TWIST_NONE)
            twist_add(&twisted, run, twist);
        for (size_t skipped = 0; skipped < radix_alignments(radix); skipped++) {
            if (!afford(reading->search, run.len))
                return;
            buf_truncate(&bytes, 0);
            runs_decode(&bytes, twist == TWIST_NONE ? run : buf_slice(&twisted), radix, skipped);
            read_bytes(inside(reading, radix_name(radix), twist_name(twist)), buf_slice(&bytes),
                       skipped == 0);
        }
    }
}

static void read_text(const struct reading *reading, struct slice text)
{
    static const size_t shortest[RADIX_COUNT] = { 12, 19, 16, 24 };
    scoped_buf struct buf decoded = { 0 };

    /* Every run outlasts the undoing of escapes, so it is enough to look for them afterwards. */
    if (decode_escapes(text, &decoded)) {
        read_bytes(inside(reading, NULL, NULL), buf_slice(&decoded), true);
        if (!memchr(text.at, '%', text.len) && reading->layer.depth + 2 < MOST_LAYERS)
            return;
    }
    for (enum radix radix = 0; radix < RADIX_COUNT; radix++)
        for (struct slice rest = text, run; runs_next(&rest, radix, shortest[radix], true, &run);)
            if (is_worth_decoding(run, radix))
                read_run(reading, run, radix);
    buf_truncate(&decoded, 0);
    if (runs_decode_decimal(&decoded, text))
        read_bytes(inside(reading, "written as numbers", NULL), buf_slice(&decoded), true);
}

static void read_bytes(struct reading reading, struct slice data, bool aligned)
{
    scoped_buf struct buf expanded = { 0 };
    /* A guess is mostly noise, and only the text in it can hold anything. */
    bool is_guess = reading.layer.encoding && !(aligned && utf8_is_text(data));

    if (!is_guess)
        scan(&reading, data);
    if (!afford(reading.search, data.len))
        return;
    for (struct slice rest = data, text; next_text(&rest, &text);) {
        if (is_guess)
            scan(&reading, text);
        if (reading.layer.depth < MOST_LAYERS && afford(reading.search, text.len))
            read_text(&reading, text);
    }
    for (size_t offset = 0;
         reading.layer.depth < MOST_LAYERS &&
         decompress_next(&reading.search->decompressor, data, aligned, &offset, &expanded);)
        read_bytes(inside(&reading, "compressed", NULL), buf_slice(&expanded), true);
}

void canaries_search(const struct canaries *canaries, struct slice data, struct canary_set *found)
{
    if (canaries->count == 0 || data.len < SHORTEST_TEXT)
        return;
    canaries->search->round++;
    read_bytes((struct reading){ canaries->search, found, { 0 } }, data, true);
}
