/* JSON text from a tree: numbers survive exactly, and the bytes are safe on a terminal. */
#include "proto/json.h"

#include <math.h>
#include <stdio.h>

#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

static void print_character(struct buf *out, int32_t c)
{
    static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    const char *known = c > 0 && c < 0x80 ? strchr(special, c) : NULL;

    if (known) {
        buf_add_char(out, '\\');
        buf_add_char(out, letters[known - special]);
    } else if (c == UTF8_INVALID || !utf8_is_unsafe(c)) {
        utf8_add(out, c);
    } else if (c < 0x10000) {
        buf_printf(out, "\\u%04x", (unsigned)c);
    } else {
        unsigned above = (unsigned)c - 0x10000;
        buf_printf(out, "\\u%04x\\u%04x", 0xD800 + (above >> 10), 0xDC00 + (above & 0x3FF));
    }
}

static void print_string(struct buf *out, const char *text)
{
    struct slice rest = slice_str(text);

    buf_add_char(out, '"');
    while (rest.len > 0) {
        size_t n = 0;
        while (rest.at[n] >= ' ' && rest.at[n] < 0x7F && rest.at[n] != '"' && rest.at[n] != '\\')
            n++;
        buf_add(out, rest.at, n);
        (void)slice_skip(&rest, n);
        if (rest.len > 0)
            print_character(out, utf8_next(&rest));
    }
    buf_add_char(out, '"');
}

static void print_number(struct buf *out, double number)
{
    char text[40];

    if (!isfinite(number)) {
        buf_add_str(out, isnan(number) ? "null" : number < 0 ? "-1e999" : "1e999");
        return;
    }
    if (fabs(number) < 1e18 && number == floor(number)) {
        (void)snprintf(text, sizeof text, "%lld", (long long)number);
    } else {
        for (int digits = 15; digits <= 17; digits++) {
            (void)snprintf(text, sizeof text, "%.*g", digits, number);
            if (strtod(text, NULL) == number)
                break;
        }
    }
    buf_add_str(out, text);
}

static void print_break(struct buf *out, unsigned style, int depth)
{
    if (style & JSON_INDENTED)
        buf_printf(out, "\n%*s", 2 * depth, "");
}

static void print_value(struct buf *out, const cJSON *value, unsigned style, int depth);

static void print_container(struct buf *out, const cJSON *container, unsigned style, int depth)
{
    bool object = cJSON_IsObject(container);
    scoped_free const cJSON **sorted =
        object && (style & JSON_SORTED) ? json_sorted_members(container) : NULL;
    size_t count = 0;

    buf_add_char(out, object ? '{' : '[');
    json_each(in_order, container) {
        const cJSON *item = sorted ? sorted[count] : in_order;
        if (count++ > 0)
            buf_add_char(out, ',');
        print_break(out, style, depth + 1);
        if (object) {
            print_string(out, item->string);
            buf_add_str(out, style & JSON_INDENTED ? ": " : ":");
        }
        print_value(out, item, style, depth + 1);
    }
    if (count > 0)
        print_break(out, style, depth);
    buf_add_char(out, object ? '}' : ']');
}

static void print_value(struct buf *out, const cJSON *value, unsigned style, int depth)
{
    if (!value || cJSON_IsNull(value))
        buf_add_str(out, "null");
    else if (cJSON_IsString(value))
        print_string(out, value->valuestring);
    else if (cJSON_IsNumber(value))
        print_number(out, value->valuedouble);
    else if (cJSON_IsBool(value))
        buf_add_str(out, cJSON_IsTrue(value) ? "true" : "false");
    else if (cJSON_IsRaw(value))
        buf_add_str(out, value->valuestring);
    else
        print_container(out, value, style, depth);
}

void json_print(struct buf *out, const cJSON *value, unsigned style)
{
    print_value(out, value, style, 0);
}

char *json_text(const cJSON *value, unsigned style)
{
    struct buf out = { 0 };
    json_print(&out, value, style);
    return buf_take(&out);
}

bool json_equal(const cJSON *a, const cJSON *b)
{
    scoped_free char *first = json_text(a, JSON_SORTED);
    scoped_free char *second = json_text(b, JSON_SORTED);
    return strcmp(first, second) == 0;
}
