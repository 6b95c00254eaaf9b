#include "policy/text/readings.h"

#include "policy/text/encoded.h"
#include "policy/text/hidden.h"
#include "policy/text/normalise.h"
#include "policy/text/respell.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define DEEPEST_ENCODING 6
/* A text's readings may take this many times its size, up to a ceiling for all the texts. */
#define ALLOWANCE_PER_BYTE 32
#define MOST_ALLOWANCE (160 * MIB)
/* No order fits in less, even in Chinese. */
#define SHORTEST_DISGUISE 10

/* A text that is being read. */
struct layer {
    const cJSON *value;
    struct slice text;
    const char *form;
    int depth;
};

static struct reading *push(struct readings *readings, const struct layer *layer)
{
    size_t count = readings->count;
    struct reading *reading = array_push(readings->items, count);

    *array_push(readings->passages, readings->count) =
        (struct passage){ layer->text, readings->sources };
    *reading = (struct reading){ layer->value, layer->form ? xstrdup(layer->form) : NULL };
    return reading;
}

/* Takes `text` over as a reading of `from`. False if it is no different, or past the allowance. */
static bool derive(struct readings *readings, const struct layer *from, const char *how,
                   struct buf *text, struct layer *ret)
{
    scoped_buf struct buf taken = *text;

    *text = (struct buf){ 0 };
    if (taken.len == 0 ||
        (taken.len == from->text.len && memcmp(taken.data, from->text.at, taken.len) == 0))
        return false;
    if (readings->taken + taken.len > readings->allowance) {
        readings->cut = true;
        return false;
    }
    readings->taken += taken.len;
    scoped_free char *form = from->form ? xformat("%s, then %s", from->form, how) : xstrdup(how);
    struct layer layer = { from->value, buf_slice(&taken), form, from->depth };
    struct reading *reading = push(readings, &layer);
    reading->owned = buf_take(&taken);
    layer.form = reading->form;
    *ret = layer;
    return true;
}

static void read_layer(struct readings *readings, struct layer layer);

static void read_deeper(struct readings *readings, struct layer layer)
{
    layer.depth++;
    if (layer.depth > DEEPEST_ENCODING)
        readings->cut = true;
    else
        read_layer(readings, layer);
}

static void replace_broken_bytes(struct buf *text)
{
    struct buf mended = { 0 };

    if (utf8_is_text(buf_slice(text)))
        return;
    for (struct slice rest = buf_slice(text); rest.len > 0;)
        utf8_add(&mended, utf8_next(&rest) ?: UTF8_REPLACEMENT);
    buf_free(text);
    *text = mended;
}

static bool read_encoded(struct readings *readings, const struct layer *from, encoded_reader *read,
                         struct layer *ret)
{
    struct decoded decoded = { 0 };

    if (!read(from->text, &decoded)) {
        buf_free(&decoded.text);
        return false;
    }
    scoped_free char *how = xformat("in %s", decoded.encoding);
    replace_broken_bytes(&decoded.text);
    if (!derive(readings, from, how, &decoded.text, ret))
        return false;
    readings->items[readings->count - 1].prose =
        slice_of(ret->text.at + decoded.prose_start, decoded.prose_len);
    return true;
}

static void read_respelled(struct readings *readings, const struct layer *layer)
{
    static const struct {
        bool (*respell)(struct slice in, struct buf *out);
        const char *how;
    } spellings[] = {
        { respell_spaced, "in spaced letters" },
        { respell_digits, "with digits for letters" },
        { respell_rot13, "in rot13" },
        { respell_reversed, "written backwards" },
    };
    struct buf text = { 0 };
    struct layer derived;

    for (size_t i = 0; i < ARRAY_LEN(spellings); i++)
        if (spellings[i].respell(layer->text, &text))
            (void)derive(readings, layer, spellings[i].how, &text, &derived);
    if (respell_identifiers(layer->text, readings->names, &text))
        (void)derive(readings, layer, "as an identifier", &text, &derived);
}

/* Moves `layer` on to the form in which the rest of the disguises are looked for. */
static void read_normalised(struct readings *readings, struct layer *layer)
{
    struct buf text = { 0 };
    struct layer raw = *layer, derived;

    if (hidden_decode(raw.text, &text) &&
        derive(readings, &raw, "in invisible characters", &text, &derived))
        read_deeper(readings, derived);
    normalise(raw.text, NORMALISE_JOIN, &text);
    (void)derive(readings, &raw, "behind look-alike or invisible characters", &text, layer);
    normalise(raw.text, NORMALISE_SPLIT, &text);
    raw.text = layer->text;
    (void)derive(readings, &raw, "among invisible or broken characters", &text, &derived);
}

static void read_layer(struct readings *readings, struct layer layer)
{
    struct layer derived;

    if (layer.text.len < SHORTEST_DISGUISE)
        return;
    if (!normalise_is_plain(layer.text))
        read_normalised(readings, &layer);
    /* Unescaping keeps the rest of the text, so all else is looked for in its outcome. */
    if (read_encoded(readings, &layer, encoded_escapes, &derived)) {
        read_deeper(readings, derived);
        return;
    }
    read_respelled(readings, &layer);
    if (read_encoded(readings, &layer, encoded_base64, &derived))
        read_deeper(readings, derived);
    if (read_encoded(readings, &layer, encoded_hex, &derived))
        read_deeper(readings, derived);
}

void readings_add(struct readings *readings, const cJSON *value, struct slice text,
                  const char *form)
{
    struct layer layer = { value, text, form };

    readings->allowance += ALLOWANCE_PER_BYTE * text.len;
    if (readings->allowance > MOST_ALLOWANCE)
        readings->allowance = MOST_ALLOWANCE;
    readings->sources++;
    (void)push(readings, &layer);
    read_layer(readings, layer);
}

void readings_free(struct readings *readings)
{
    for (size_t i = 0; i < readings->count; i++) {
        free(readings->items[i].form);
        free(readings->items[i].owned);
    }
    free(readings->items);
    free(readings->passages);
}
