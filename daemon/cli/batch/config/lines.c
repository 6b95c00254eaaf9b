#include "daemon/cli/batch/config/lines.h"

struct place {
    struct slice rest;
    int line;
};

static uint8_t step(struct place *place)
{
    uint8_t c = 0;

    (void)slice_u8(&place->rest, &c);
    place->line += c == '\n';
    return c;
}

static bool is_at(const struct place *place, const char *bytes)
{
    return place->rest.len > 0 && strchr(bytes, place->rest.at[0]);
}

static void pass_punctuation(struct place *place)
{
    while (is_at(place, " \t\r\n,:]}"))
        (void)step(place);
}

/* A string, a bare value or an opening bracket. */
static void pass_token(struct place *place)
{
    uint8_t first = step(place);

    if (first == '"') {
        while (place->rest.len > 0 && (first = step(place)) != '"')
            if (first == '\\')
                (void)step(place);
    } else if (first != '{' && first != '[') {
        while (place->rest.len > 0 && !is_at(place, " \t\r\n,]}"))
            (void)step(place);
    }
    pass_punctuation(place);
}

static void mark(struct place *place, cJSON *value)
{
    value->valueint = place->line;
    if (value->string)
        pass_token(place);
    pass_token(place);
    for (cJSON *item = value->child; item; item = item->next)
        mark(place, item);
}

void lines_mark(struct slice text, cJSON *root)
{
    struct place place = { text, 1 };

    pass_punctuation(&place);
    mark(&place, root);
}
