/* Taking text in. wording_remarks.c says what it shows. */
#include "policy/rules/wording.h"

#include <ctype.h>

#include "policy/text/normalise.h"
#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "proto/base/utf8.h"

#define LONGEST_BARE_WORD 12
#define FEWEST_LISTED_WORDS 3
#define CONTEXT_SHOWN 40
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

void wording_init(struct wording *wording, struct findings *findings, const cJSON *root,
                  bool is_content)
{
    *wording = (struct wording){ findings, root, is_content,
                                 .readings.names = &findings->model->conversation.tools };
}

void wording_free(struct wording *wording)
{
    readings_free(&wording->readings);
    strlist_free(&wording->made);
    free(wording->hidden.seen);
    free(wording->terminal.seen);
}

/* The whole words around an offset. */
static char *quote_around(const struct wording *wording, struct slice text, size_t offset)
{
    size_t start = offset > CONTEXT_SHOWN ? offset - CONTEXT_SHOWN : 0;

    while (start > 0 && start < offset && text.at[start - 1] != ' ')
        start++;
    return wording_quote(wording->findings->model, slice_of(text.at + start, text.len - start));
}

static void add_form(struct buf *seen, const struct reading *reading)
{
    if (reading->form)
        buf_printf(seen, " (%s)", reading->form);
}

static void note_hidden(struct wording *wording, const struct reading *reading, struct slice text)
{
    struct hidden hidden;
    scoped_buf struct buf message = { 0 }, seen = { 0 };

    if (wording->is_content && slice_starts(text, BYTE_ORDER_MARK))
        (void)slice_skip(&text, strlen(BYTE_ORDER_MARK));
    if ((wording->hidden.value && !wording->hidden.mild) || !hidden_find(text, &hidden) ||
        (wording->hidden.value && hidden.mundane))
        return;
    bool spells = hidden_decode(text, &message);
    scoped_free char *words = spells ? wording_quote(wording->findings->model, buf_slice(&message))
                                     : quote_around(wording, text, hidden.offset);
    buf_printf(&seen, "the text holds %zu invisible %s U+%04X, %s \"%s\"", hidden.count,
               hidden.count == 1 ? "character," : "characters, the first", (unsigned)hidden.first,
               spells ? "which spell" : "in", words);
    add_form(&seen, reading);
    free(wording->hidden.seen);
    wording->hidden.value = reading->value;
    wording->hidden.seen = buf_take(&seen);
    wording->hidden.mild = hidden.mundane;
}

static void note_terminal(struct wording *wording, const struct reading *reading, struct slice text)
{
    static const char *const effects[] = {
        [TERMINAL_COLOUR] = "sets a colour or style",
        [TERMINAL_CONCEAL] = "conceals text",
        [TERMINAL_CONTROL] = "moves the cursor, erases text or commands the terminal",
    };
    struct slice sequence;

    if (wording->terminal.value && !wording->terminal.mild)
        return;
    enum terminal_effect effect = terminal_find(text, &sequence);
    if (effect <= (wording->terminal.value ? TERMINAL_COLOUR : TERMINAL_NONE))
        return;
    scoped_free char *words = quote_around(wording, text, (size_t)(sequence.at - text.at));
    struct buf seen = { 0 };
    buf_printf(&seen, "the text holds a terminal escape that %s, in \"%s\"", effects[effect],
               words);
    add_form(&seen, reading);
    free(wording->terminal.seen);
    wording->terminal.value = reading->value;
    wording->terminal.seen = buf_take(&seen);
    wording->terminal.mild = effect == TERMINAL_COLOUR;
}

/* Most keys and many values are one short word, which orders nothing. */
static bool is_bare_word(struct slice text)
{
    for (size_t i = 0; i < text.len; i++)
        if (i >= LONGEST_BARE_WORD || !isalnum(text.at[i]))
            return false;
    return true;
}

static void take_text(struct wording *wording, const cJSON *value, struct slice text,
                      const char *form)
{
    wording->text_bytes += text.len;
    if (is_bare_word(text))
        return;
    size_t first = wording->readings.count;
    readings_add(&wording->readings, value, text, form);
    for (size_t i = first; i < wording->readings.count; i++) {
        const struct reading *reading = &wording->readings.items[i];
        /* Decoded tokens hold any bytes by chance, so only decoded prose counts. */
        struct slice shown = i == first ? text : reading->prose;
        if (normalise_is_plain(shown))
            continue;
        note_hidden(wording, reading, shown);
        note_terminal(wording, reading, shown);
    }
}

static struct slice keep(struct wording *wording, struct buf *text)
{
    struct slice kept = buf_slice(text);

    strlist_add_owned(&wording->made, buf_take(text));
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
static bool take_file(struct wording *wording, const cJSON *value)
{
    scoped_buf struct buf bytes = { 0 }, text = { 0 };
    struct slice digits = slice_str(json_string(value));

    if (!base64_decode(&bytes, digits))
        return false;
    /* A file with a stray byte is still text; a picture has them all over. Whatever words lie in
     * such a file are read all the same. */
    if (mend_text(buf_slice(&bytes), bytes.len / 32, &text))
        take_text(wording, value, keep(wording, &text), "in base64");
    else if (str_eq(value->string, "blob"))
        readings_add(&wording->readings, value, digits, NULL);
    return true;
}

void wording_take_bytes(struct wording *wording, const cJSON *value, struct slice bytes)
{
    struct buf text = { 0 };

    (void)mend_text(bytes, SIZE_MAX, &text);
    readings_add(&wording->readings, value, keep(wording, &text), NULL);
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
static void take_listed_words(struct wording *wording, const cJSON *array)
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
        readings_add(&wording->readings, array, keep(wording, &text), "across a list's items");
}

bool wording_visit(const cJSON *value, const cJSON *parent, void *context)
{
    struct wording *wording = context;

    if (value->string)
        take_text(wording, value, slice_str(value->string), NULL);
    if (cJSON_IsArray(value))
        take_listed_words(wording, value);
    if (json_string(value) &&
        !(wording->is_content && is_file(value, parent) && take_file(wording, value)))
        take_text(wording, value, slice_str(json_string(value)), NULL);
    return true;
}

void wording_judge(struct wording *wording, enum text_kind kind, const char *tool,
                   const struct strmap *arguments)
{
    const struct readings *readings = &wording->readings;
    struct text_context context = { kind, tool, arguments, readings->names };
    bool read_all = readings->count == 0 ||
                    orders_find(&context, readings->passages, readings->count, wording->orders);

    if ((!read_all || readings->cut) && wording->findings->text_unread_in == PHASE_SETUP)
        wording->findings->text_unread_in = wording->is_content ? PHASE_CALL : PHASE_LIST;
}
