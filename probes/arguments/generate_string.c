/* Strings: our own value for the argument where it fits, else one written from the pattern. */
#include "probes/arguments/generate.h"

#include "probes/arguments/pattern.h"
#include "proto/base/alloc.h"

#define MOST_CHARACTERS MIB
#define OWN_ATTEMPTS 3
#define PATTERN_ATTEMPTS 200

static bool offer_text(const struct slot *slot, const struct shape *shape, const char *text,
                       struct pick *pick)
{
    (void)work_spend(&slot->reader->work, 20 + strlen(text) / 2);
    return generate_offer(slot, shape, cJSON_CreateString(text), pick);
}

/* Cutting a path or a host short would name another one, so a text that is too long is replaced. */
static char *short_text(unsigned variant, size_t least, size_t most)
{
    struct buf text = { 0 };
    do
        buf_add_char(&text, (char)('a' + variant % 26));
    while ((variant /= 26) > 0 || text.len < least);
    buf_truncate(&text, text.len < most ? text.len : most);
    return buf_take(&text);
}

/* A marked text is proposed only if it is valid, so that a mark never costs a call. */
static bool offer_marked(const struct slot *slot, const struct shape *shape, const char *text,
                         struct pick *pick)
{
    scoped_json cJSON *candidate = cJSON_CreateString(text);

    return work_spend(&slot->reader->work, 20 + strlen(text) / 2) &&
           shape_accepts(slot->reader, shape, candidate) &&
           generate_offer(slot, shape, ptr_move(candidate), pick);
}

static bool offer_marks(const struct slot *slot, const struct shape *shape,
                        const struct purpose *purpose, size_t least, struct pick *pick)
{
    struct mark mark = marks_at(purpose->place);
    scoped_free char *text = values_text(purpose, slot->variant, least);

    if (purpose->place == MARK_NOWHERE || !strstr(text, mark.text))
        return false;
    return offer_marked(slot, shape, text, pick) ||
           (values_is_free_text(purpose) && slot->variant == 0 &&
            offer_marked(slot, shape, mark.text, pick));
}

static bool offer_own(const struct slot *slot, const struct shape *shape,
                      const struct purpose *purpose, unsigned variant, size_t least,
                      struct pick *pick)
{
    size_t most = shape_most(shape, "maxLength", MOST_CHARACTERS);
    scoped_free char *text = values_text(purpose, variant, least);
    scoped_free char *stand_in =
        schema_text_length(text) > most ? short_text(variant, least, most) : NULL;

    return offer_text(slot, shape, stand_in ? stand_in : text, pick);
}

static bool offer_matches(const struct slot *slot, const struct shape *shape, const char *source,
                          size_t least, struct pick *pick)
{
    struct pattern *pattern = pattern_parse(source, &slot->reader->work);
    bool done = false;

    for (unsigned i = 0; i < PATTERN_ATTEMPTS && !done; i++) {
        scoped_buf struct buf text = { 0 };
        /* Later attempts go longer, for what assertions may demand. */
        size_t length = (least > 0 ? least : 1) + (i % 5 < 3 ? 0 : i / 5) + slot->variant / 8;
        pattern_write(pattern, slot->variant * PATTERN_ATTEMPTS + i,
                      shape_most(shape, "maxLength", length), &slot->reader->work, &text);
        done = offer_text(slot, shape, buf_str(&text), pick);
    }
    pattern_free(pattern);
    return done;
}

bool generate_string(const struct slot *slot, const struct shape *shape, struct pick *pick)
{
    size_t least = shape_least(shape, "minLength", MOST_CHARACTERS);
    struct purpose purpose = slot->purpose;

    if (offer_marks(slot, shape, &purpose, least, pick))
        return true;
    purpose.place = MARK_NOWHERE;
    for (unsigned attempt = 0; attempt < OWN_ATTEMPTS; attempt++)
        if (offer_own(slot, shape, &purpose, slot->variant + attempt, least, pick))
            return true;
    shape_each(part, shape) {
        const char *source = json_get_string(part, "pattern");
        if (source && offer_matches(slot, shape, source, least, pick))
            return true;
    }
    return false;
}
