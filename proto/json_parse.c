/* One linear pass checks the grammar and, if cJSON would misread the text, writes a copy that it
 * reads faithfully. */
#include "proto/json.h"

#include <math.h>
#include <stdio.h>

#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "proto/base/utf8.h"

/* cJSON refuses deeper nesting, and longer numbers. */
#define DEPTH_CEILING 900
#define NUMBER_CEILING 60

#define MOST_KEYS_PAIRED 16
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct scan {
    struct slice whole, rest;
    struct buf clean;        /* empty until something has to be rewritten */
    const uint8_t *uncopied; /* from here to `rest`, the text is kept as it is */
    size_t values;
    struct json_parsing *parsing;
    struct error *err;
};

static int peek(const struct scan *scan)
{
    return scan->rest.len > 0 ? scan->rest.at[0] : -1;
}

static void keep(struct scan *scan, size_t len)
{
    (void)slice_skip(&scan->rest, len);
}

/* Leaves out what was scanned from `start` on, for the caller to write something in its place. */
static void leave_out(struct scan *scan, const uint8_t *start)
{
    buf_add(&scan->clean, scan->uncopied, (size_t)(start - scan->uncopied));
    scan->uncopied = scan->rest.at;
}

static bool keep_if(struct scan *scan, int wanted)
{
    if (peek(scan) != wanted)
        return false;
    keep(scan, 1);
    return true;
}

static void skip_space(struct slice *in)
{
    while (in->len > 0 &&
           (in->at[0] == ' ' || in->at[0] == '\n' || in->at[0] == '\r' || in->at[0] == '\t'))
        (void)slice_skip(in, 1);
}

static int stop(const struct scan *scan, int code, const char *problem)
{
    size_t line = 1, column = 1;
    for (const uint8_t *c = scan->whole.at; c < scan->rest.at; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + ((*c & 0xC0) != 0x80);
    }
    return failure(scan->err, code, "line %zu, column %zu: %s", line, column, problem);
}

static int expected(const struct scan *scan, const char *what)
{
    scoped_free char *problem =
        xformat("expected %s%s", what, scan->rest.len ? "" : ", but the text ends");
    return stop(scan, EINVAL, problem);
}

static int over_limit(const struct scan *scan, const char *what, size_t limit)
{
    scoped_free char *problem = xformat("over the limit of %zu %s", limit, what);
    return stop(scan, E2BIG, problem);
}

static void replace(struct scan *scan, size_t len, enum json_anomaly anomaly, int32_t unit)
{
    scan->parsing->anomalies |= anomaly;
    scan->parsing->replaced_hash =
        (scan->parsing->replaced_hash ^ ((uint64_t)unit << 8 | anomaly)) * 0x100000001B3;
    (void)slice_skip(&scan->rest, len);
    leave_out(scan, scan->rest.at - len);
    utf8_add(&scan->clean, UTF8_REPLACEMENT);
}

/* The code unit of a \uXXXX at `offset`, or -1. */
static int32_t escaped_unit(struct slice in, size_t offset)
{
    int32_t unit = 0;
    if (!slice_skip(&in, offset) || in.len < 6 || !slice_starts(in, "\\u"))
        return -1;
    for (size_t i = 2; i < 6; i++) {
        int digit = hex_digit(in.at[i]);
        if (digit < 0)
            return -1;
        unit = unit << 4 | digit;
    }
    return unit;
}

static int scan_escape(struct scan *scan)
{
    if (scan->rest.len >= 2 && scan->rest.at[1] && strchr("\"\\/bfnrt", scan->rest.at[1])) {
        keep(scan, 2);
        return 0;
    }
    int32_t unit = escaped_unit(scan->rest, 0);
    if (unit < 0)
        return expected(scan, "a valid escape after the backslash");
    if (unit == 0)
        replace(scan, 6, JSON_NUL, unit);
    else if ((unit & 0xF800) != 0xD800)
        keep(scan, 6);
    else if (unit < 0xDC00 && (escaped_unit(scan->rest, 6) & ~0x3FF) == 0xDC00)
        keep(scan, 12);
    else
        replace(scan, 6, JSON_LONE_SURROGATE, unit);
    return 0;
}

static void scan_unusual_character(struct scan *scan)
{
    struct slice after = scan->rest;
    int32_t character = utf8_next(&after);
    if (character <= 0) {
        replace(scan, 1, character == 0 ? JSON_NUL : JSON_BAD_UTF8, peek(scan));
        return;
    }
    if (character < ' ')
        scan->parsing->anomalies |= JSON_RAW_CONTROL;
    keep(scan, scan->rest.len - after.len);
}

static int scan_string(struct scan *scan)
{
    if (!keep_if(scan, '"'))
        return expected(scan, "a key in double quotes");
    for (;;) {
        const uint8_t *at = scan->rest.at;
        size_t plain = 0;
        while (plain < scan->rest.len && at[plain] >= ' ' && at[plain] < 0x80 && at[plain] != '"' &&
               at[plain] != '\\')
            plain++;
        keep(scan, plain);
        if (keep_if(scan, '"'))
            return 0;
        if (scan->rest.len == 0)
            return expected(scan, "a closing quote");
        if (peek(scan) != '\\')
            scan_unusual_character(scan);
        else if (scan_escape(scan) < 0)
            return -EINVAL;
    }
}

static bool keep_digits(struct scan *scan)
{
    size_t n = 0;
    while (n < scan->rest.len && scan->rest.at[n] >= '0' && scan->rest.at[n] <= '9')
        n++;
    keep(scan, n);
    return n > 0;
}

static int scan_number(struct scan *scan)
{
    const uint8_t *start = scan->rest.at;

    (void)keep_if(scan, '-');
    if (!keep_if(scan, '0') && !keep_digits(scan))
        return expected(scan, "a digit");
    if (keep_if(scan, '.') && !keep_digits(scan))
        return expected(scan, "a digit");
    if (keep_if(scan, 'e') || keep_if(scan, 'E')) {
        (void)(keep_if(scan, '+') || keep_if(scan, '-'));
        if (!keep_digits(scan))
            return expected(scan, "a digit");
    }
    if (scan->rest.at - start > NUMBER_CEILING) {
        scoped_free char *digits = xstrndup((const char *)start, (size_t)(scan->rest.at - start));
        double number = strtod(digits, NULL);
        leave_out(scan, start);
        if (isinf(number))
            buf_add_str(&scan->clean, number < 0 ? "-1e999" : "1e999");
        else
            buf_printf(&scan->clean, "%.17g", number);
    }
    return 0;
}

static int scan_value(struct scan *scan, size_t depth);

static int scan_key(struct scan *scan)
{
    skip_space(&scan->rest);
    if (scan_string(scan) < 0)
        return -EINVAL;
    skip_space(&scan->rest);
    return keep_if(scan, ':') ? 0 : expected(scan, "':'");
}

static int scan_container(struct scan *scan, size_t depth, int closer)
{
    if (depth > scan->parsing->max_depth)
        return over_limit(scan, "levels of nesting", scan->parsing->max_depth);
    keep(scan, 1);
    skip_space(&scan->rest);
    if (keep_if(scan, closer))
        return 0;
    do {
        int result = closer == '}' ? scan_key(scan) : 0;
        if (result == 0)
            result = scan_value(scan, depth);
        if (result < 0)
            return result;
        skip_space(&scan->rest);
    } while (keep_if(scan, ','));
    return keep_if(scan, closer) ? 0 : expected(scan, closer == '}' ? "',' or '}'" : "',' or ']'");
}

static int scan_value(struct scan *scan, size_t depth)
{
    static const char *const words[] = { "true", "false", "null" };

    skip_space(&scan->rest);
    if (++scan->values > scan->parsing->max_values)
        return over_limit(scan, "values", scan->parsing->max_values);
    int first = peek(scan);
    if (first == '{' || first == '[')
        return scan_container(scan, depth + 1, first == '{' ? '}' : ']');
    if (first == '"')
        return scan_string(scan);
    if (first == '-' || (first >= '0' && first <= '9'))
        return scan_number(scan);
    for (size_t i = 0; i < ARRAY_LEN(words); i++) {
        if (slice_starts(scan->rest, words[i])) {
            keep(scan, strlen(words[i]));
            return 0;
        }
    }
    return expected(scan, "a JSON value");
}

/* Most objects are small, and quicker to compare in pairs than to sort. */
static bool may_repeat_a_key(const cJSON *object)
{
    size_t count = 0;

    json_each(member, object) {
        if (++count > MOST_KEYS_PAIRED)
            return true;
        for (const cJSON *earlier = object->child; earlier != member; earlier = earlier->next)
            if (earlier->string[0] == member->string[0] &&
                strcmp(earlier->string, member->string) == 0)
                return true;
    }
    return false;
}

static const char *find_duplicate_key(const cJSON *value)
{
    if (value->child && cJSON_IsObject(value) && may_repeat_a_key(value)) {
        scoped_free const cJSON **members = json_sorted_members(value);
        for (size_t i = 1; members[i]; i++)
            if (strcmp(members[i - 1]->string, members[i]->string) == 0)
                return members[i]->string;
    }
    json_each(item, value) {
        const char *key = find_duplicate_key(item);
        if (key)
            return key;
    }
    return NULL;
}

static void note_duplicate_key(const cJSON *value, struct json_parsing *parsing)
{
    const char *key = find_duplicate_key(value);
    if (!key)
        return;
    struct slice shown = utf8_head(slice_str(key), sizeof parsing->duplicate_key - 1);
    memcpy(parsing->duplicate_key, shown.at, shown.len);
    parsing->anomalies |= JSON_DUPLICATE_KEY;
}

static int scan_document(struct scan *scan)
{
    if (slice_starts(scan->rest, BYTE_ORDER_MARK)) {
        scan->parsing->anomalies |= JSON_BOM;
        (void)slice_skip(&scan->rest, strlen(BYTE_ORDER_MARK));
        scan->whole = scan->rest;
    }
    scan->uncopied = scan->rest.at;
    int result = scan_value(scan, 0);
    if (result < 0)
        return result;
    skip_space(&scan->rest);
    return scan->rest.len > 0 ? expected(scan, "nothing after the JSON value") : 0;
}

int json_parse(struct slice text, struct json_parsing *parsing, cJSON **ret, struct error *err)
{
    struct json_parsing own = { JSON_DEFAULT_DEPTH, JSON_DEFAULT_VALUES, 0, 0, "" };
    if (parsing && parsing->max_depth)
        own.max_depth = parsing->max_depth < DEPTH_CEILING ? parsing->max_depth : DEPTH_CEILING;
    if (parsing && parsing->max_values)
        own.max_values = parsing->max_values;

    struct scan scan = { .whole = text, .rest = text, .parsing = &own, .err = err };
    int result = scan_document(&scan);
    if (result == 0 && scan.clean.len > 0)
        leave_out(&scan, scan.rest.at);
    scoped_buf struct buf clean = scan.clean;
    if (result < 0)
        return result;

    struct slice valid = clean.len > 0 ? buf_slice(&clean) : scan.whole;
    cJSON *value = cJSON_ParseWithLength((const char *)valid.at, valid.len);
    if (!value)
        return failure(err, ENOMEM, "out of memory while reading JSON");
    if (parsing) {
        note_duplicate_key(value, &own);
        *parsing = own;
    }
    *ret = value;
    return 0;
}

cJSON *json_parse_builtin(const char *text)
{
    struct error err;
    cJSON *value = NULL;
    if (json_parse(slice_str(text), NULL, &value, &err) < 0) {
        (void)fprintf(stderr, "mcpassay: built-in data is broken: %s\n", err.text);
        abort();
    }
    return value;
}
