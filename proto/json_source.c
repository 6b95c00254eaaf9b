/* The source text of the parts of valid JSON. */
#include "proto/json.h"

/* Only white space and a byte-order mark can come first. */
static struct slice from_first_token(struct slice text)
{
    while (text.len > 0 && (text.at[0] <= ' ' || text.at[0] >= 0x80))
        (void)slice_skip(&text, 1);
    return text;
}

/* Takes valid text up to the ',', ':' or bracket that ends one key or value, and that byte. */
static struct slice take_element(struct slice *in)
{
    size_t depth = 0, n = 0;
    for (bool quoted = false; n < in->len; n++) {
        uint8_t c = in->at[n];
        if (c == '"')
            quoted = !quoted;
        else if (quoted)
            n += c == '\\';
        else if (depth == 0 && (c == ',' || c == ':' || c == '}' || c == ']'))
            break;
        else if (c == '{' || c == '[')
            depth++;
        else if (c == '}' || c == ']')
            depth--;
    }
    struct slice element = slice_head(*in, n);
    (void)slice_skip(in, element.len);
    (void)slice_skip(in, 1);
    return slice_trim(element);
}

bool json_source(struct slice object, const char *key, struct slice *ret)
{
    bool found = false;

    object = from_first_token(slice_trim(object));
    if (!slice_starts(object, "{"))
        return false;
    (void)slice_skip(&object, 1);
    while (object.len > 0) {
        struct error ignored;
        scoped_json cJSON *name = NULL;
        struct slice quoted = take_element(&object), value = take_element(&object);
        if (json_parse(quoted, NULL, &name, &ignored) == 0 && str_eq(json_string(name), key)) {
            *ret = value;
            found = true;
        }
    }
    return found;
}

bool json_source_next(struct slice *array, struct slice *ret)
{
    struct slice separator;

    *array = from_first_token(*array);
    /* The opening bracket, or the byte that ended the item before. */
    if (!slice_take(array, 1, &separator) || separator.at[0] == ']')
        return false;
    struct slice rest = *array;
    *ret = take_element(&rest);
    *array = slice_tail(*array, rest.len + 1);
    return ret->len > 0;
}
