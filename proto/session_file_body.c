/* The forms that a body takes in a session file. */
#include "proto/session_file.h"

#include "proto/base/base64.h"
#include "proto/base/utf8.h"

#define MAX_BODY_DEPTH 32

static bool equal_but_for_spacing(struct slice source, struct slice compact)
{
    for (uint8_t c; slice_u8(&source, &c);) {
        if (compact.len > 0 && compact.at[0] == c)
            (void)slice_skip(&compact, 1);
        else if (!strchr(" \t\r\n", c))
            return false;
    }
    return compact.len == 0;
}

/* NULL unless the tree gives the text back: a long number, for one, would be rounded. */
static cJSON *tree_of(struct slice text)
{
    struct json_parsing parsing = { .max_depth = MAX_BODY_DEPTH };
    scoped_json cJSON *tree = NULL;
    struct error ignored;

    if (json_parse(text, &parsing, &tree, &ignored) < 0 || parsing.anomalies ||
        !(cJSON_IsObject(tree) || cJSON_IsArray(tree)))
        return NULL;
    scoped_free char *compact = json_text(tree, JSON_COMPACT);
    return equal_but_for_spacing(text, slice_str(compact)) ? ptr_move(tree) : NULL;
}

void session_file_put_body(cJSON *message, struct slice body)
{
    if (body.len == 0)
        return;
    if (!utf8_is_text(body)) {
        scoped_buf struct buf digits = { 0 };
        base64_encode(&digits, body);
        json_put_string(message, "base64", buf_str(&digits));
        return;
    }
    cJSON *tree = tree_of(body);
    if (tree)
        (void)json_put(message, "body", tree);
    else
        json_put_bytes(message, "body", body);
}

bool session_file_get_body(const cJSON *message, struct buf *out)
{
    const cJSON *body = json_get(message, "body");
    const char *digits = json_get_string(message, "base64");

    if (json_string(body))
        buf_add_str(out, json_string(body));
    else if (body)
        json_print(out, body, JSON_COMPACT);
    return body || (digits && base64_decode(out, slice_str(digits)));
}
