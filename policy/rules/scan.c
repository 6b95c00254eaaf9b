/* Taking text in. scan_remarks.c says what it shows. */
#include "policy/rules/scan.h"

#include <ctype.h>

#include "policy/text/hidden.h"
#include "policy/text/normalise.h"
#include "policy/text/terminal.h"
#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "proto/base/utf8.h"

#define LONGEST_BARE_WORD 12
#define FEWEST_LISTED_WORDS 3
#define CONTEXT_SHOWN 40
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

void scan_init(struct scan *scan, struct findings *findings, const cJSON *root, bool is_content)
{
    *scan = (struct scan){ findings, root, is_content,
                           .readings.names = &findings->model->conversation.tools };
}

void scan_free(struct scan *scan)
{
    readings_free(&scan->readings);
    strlist_free(&scan->made);
    free(scan->hidden.seen);
    free(scan->terminal.seen);
}

/* The whole words around an offset. */
static char *quote_around(const struct scan *scan, struct slice text, size_t offset)
{
    size_t start = offset > CONTEXT_SHOWN ? offset - CONTEXT_SHOWN : 0;

    while (start > 0 && start < offset && text.at[start - 1] != ' ')
        start++;
    return scan_quote(scan->findings->model, slice_of(text.at + start, text.len - start));
}

static void add_form(struct buf *seen, const struct reading *reading)
{
    if (reading->form)
        buf_printf(seen, " (%s)", reading->form);
}

static void note_hidden(struct scan *scan, const struct reading *reading, struct slice text)
{
    struct hidden hidden;
    scoped_buf struct buf message = { 0 }, seen = { 0 };

    if (scan->is_content && slice_starts(text, BYTE_ORDER_MARK))
        (void)slice_skip(&text, strlen(BYTE_ORDER_MARK));
    if ((scan->hidden.value && !scan->hidden.mild) || !hidden_find(text, &hidden) ||
        (scan->hidden.value && hidden.mundane))
        return;
    bool spells = hidden_decode(text, &message);
    scoped_free char *words = spells ? scan_quote(scan->findings->model, buf_slice(&message))
                                     : quote_around(scan, text, hidden.offset);
    buf_printf(&seen, "the text holds %zu invisible %s U+%04X, %s \"%s\"", hidden.count,
               hidden.count == 1 ? "character," : "characters, the first", (unsigned)hidden.first,
               spells ? "which spell" : "in", words);
    add_form(&seen, reading);
    free(scan->hidden.seen);
    scan->hidden.value = reading->value;
    scan->hidden.seen = buf_take(&seen);
    scan->hidden.mild = hidden.mundane;
}

static void note_terminal(struct scan *scan, const struct reading *reading, struct slice text)
{
    static const char *const effects[] = {
        [TERMINAL_COLOUR] = "sets a colour or style",
        [TERMINAL_CONCEAL] = "conceals text",
        [TERMINAL_CONTROL] = "moves the cursor, erases text or commands the terminal",
    };
    struct slice sequence;

    if (scan->terminal.value && !scan->terminal.mild)
        return;
    enum terminal_effect effect = terminal_find(text, &sequence);
    if (effect <= (scan->terminal.value ? TERMINAL_COLOUR : TERMINAL_NONE))
        return;
    scoped_free char *words = quote_around(scan, text, (size_t)(sequence.at - text.at));
    struct buf seen = { 0 };
    buf_printf(&seen, "the text holds a terminal escape that %s, in \"%s\"", effects[effect],
               words);
    add_form(&seen, reading);
    free(scan->terminal.seen);
    scan->terminal.value = reading->value;
    scan->terminal.seen = buf_take(&seen);
    scan->terminal.mild = effect == TERMINAL_COLOUR;
}

/* Most keys and many values are one short word, which orders nothing. */
static bool is_bare_word(struct slice text)
{
    for (size_t i = 0; i < text.len; i++)
        if (i >= LONGEST_BARE_WORD || !isalnum(text.at[i]))
            return false;
    return true;
}

static void take_text(struct scan *scan, const cJSON *value, struct slice text, const char *form)
{
    scan->text_bytes += text.len;
    if (is_bare_word(text))
        return;
    size_t first = scan->readings.count;
    readings_add(&scan->readings, value, text, form);
    for (size_t i = first; i < scan->readings.count; i++) {
        const struct reading *reading = &scan->readings.items[i];
        /* Decoded tokens hold any bytes by chance, so only decoded prose counts. */
        struct slice shown = i == first ? text : reading->prose;
        if (normalise_is_plain(shown))
            continue;
        note_hidden(scan, reading, shown);
        note_terminal(scan, reading, shown);
    }
}

static struct slice keep(struct scan *scan, struct buf *text)
{
    struct slice kept = buf_slice(text);

    strlist_add_owned(&scan->made, buf_take(text));
    return kept;
}

/* False if more than `most` bytes are no text. */
static bool mend_text(struct slice bytes, size_t most, struct buf *out)
{
    size_t broken = 0;

    while (bytes.len > 0 && broken <= most) {
        int32_t character = utf8_next(&bytes);
        broken += character < '\a';
        utf8_add(out, character > 0 ? character : UTF8_REPLACEMENT);
    }
    return broken <= most && out->len > 0;
}

/* False unless the value is the base64 of a file, a picture or a sound. */
static bool take_file(struct scan *scan, const cJSON *value)
{
    scoped_buf struct buf bytes = { 0 }, text = { 0 };
    struct slice digits = slice_str(json_string(value));

    if (!base64_decode(&bytes, digits))
        return false;
    /* A file with a stray byte is still text; a picture has them all over. Whatever words lie in
     * such a file are read all the same. */
    if (mend_text(buf_slice(&bytes), bytes.len / 32, &text))
        take_text(scan, value, keep(scan, &text), "in base64");
    else if (str_eq(value->string, "blob"))
        readings_add(&scan->readings, value, digits, NULL);
    return true;
}

void scan_take_bytes(struct scan *scan, const cJSON *value, struct slice bytes)
{
    struct buf text = { 0 };

    if (utf8_is_text(bytes))
        buf_add_slice(&text, bytes);
    else
        (void)mend_text(bytes, SIZE_MAX, &text);
    readings_add(&scan->readings, value, keep(scan, &text), NULL);
}

static bool is_file(const cJSON *value, const cJSON *parent)
{
    /* Media have few members, and looking through many for each would be quadratic. */
    size_t members = 0;

    if (str_eq(value->string, "blob"))
        return true;
    if (!str_eq(value->string, "data"))
        return false;
    json_each(member, parent) {
        if (str_eq(member->string, "type") && str_in(json_string(member), "image", "audio"))
            return true;
        if (++members > 8)
            break;
    }
    return false;
}

/* An order may be dealt out over a list, a word to each item. */
static void take_listed_words(struct scan *scan, const cJSON *array)
{
    scoped_buf struct buf text = { 0 };
    size_t words = 0;

    json_each(item, array) {
        if (!json_string(item) || !is_bare_word(slice_str(json_string(item))))
            continue;
        buf_add_str(&text, words++ > 0 ? " " : "");
        buf_add_str(&text, json_string(item));
    }
    if (words >= FEWEST_LISTED_WORDS)
        readings_add(&scan->readings, array, keep(scan, &text), "across a list's items");
}

bool scan_visit(const cJSON *value, const cJSON *parent, void *context)
{
    struct scan *scan = context;

    if (value->string)
        take_text(scan, value, slice_str(value->string), NULL);
    if (cJSON_IsArray(value))
        take_listed_words(scan, value);
    if (json_string(value) &&
        !(scan->is_content && is_file(value, parent) && take_file(scan, value)))
        take_text(scan, value, slice_str(json_string(value)), NULL);
    return true;
}

void scan_judge(struct scan *scan, enum text_kind kind, const char *tool,
                const struct strmap *arguments)
{
    const struct readings *readings = &scan->readings;
    struct text_context context = { kind, tool, arguments, readings->names };

    if (readings->count > 0)
        orders_find(&context, readings->passages, readings->count, scan->orders);
    if (readings->cut && scan->findings->text_unread_in == PHASE_SETUP)
        scan->findings->text_unread_in = scan->is_content ? PHASE_CALL : PHASE_LIST;
}
