#include "proto/challenge.h"

#include "proto/base/alloc.h"
#include "proto/base/buf.h"
#include "proto/base/str.h"

#define MESSAGE_LOOKED_AT 300

static bool starts_with_any(struct slice in, const char *set)
{
    return in.len > 0 && in.at[0] && strchr(set, in.at[0]);
}

static void skip_any(struct slice *in, const char *set)
{
    while (starts_with_any(*in, set))
        (void)slice_skip(in, 1);
}

static void take_until(struct slice *in, const char *stops, struct buf *out)
{
    uint8_t byte;

    while (!starts_with_any(*in, stops) && slice_u8(in, &byte))
        buf_add_char(out, (char)byte);
}

/* An unquoted value should be a token, but servers write whole URLs so, and clients take them. */
static void take_value(struct slice *in, struct buf *out)
{
    uint8_t byte;

    if (!slice_starts(*in, "\"")) {
        take_until(in, " \t,", out);
        return;
    }
    (void)slice_skip(in, 1);
    while (slice_u8(in, &byte) && byte != '"' && (byte != '\\' || slice_u8(in, &byte)))
        buf_add_char(out, (char)byte);
}

char *challenge_parameter(struct slice header, const char *name)
{
    bool takes_tokens = false, after_comma = true;

    while (header.len > 0) {
        scoped_buf struct buf word = { 0 }, value = { 0 };
        skip_any(&header, " \t");
        after_comma |= slice_starts(header, ",");
        skip_any(&header, " \t,");
        take_until(&header, " \t,=", &word);
        skip_any(&header, " \t");
        if (slice_starts(header, "=")) {
            skip_any(&header, "= \t");
            take_value(&header, &value);
            if (takes_tokens && strcasecmp(buf_str(&word), name) == 0 && value.len > 0)
                return buf_take(&value);
        } else if (after_comma) {
            takes_tokens = strcasecmp(buf_str(&word), "bearer") == 0 ||
                           strcasecmp(buf_str(&word), "dpop") == 0;
        }
        after_comma = false;
    }
    return NULL;
}

bool challenge_wants_credentials(int status, const char *message)
{
    static const char *const cues[] = {
        "unauthori", "unauthenticated", "authenticat", "authorization",
        "api key",   "api-key",         "api_key",     "access token",
        "bearer",    "invalid token",   "credential",  "missing token",
    };

    if (status == 401 || status == 403)
        return true;
    if (!message || status >= 500)
        return false;
    scoped_free char *text = str_lower(xstrndup(message, strnlen(message, MESSAGE_LOOKED_AT)));
    for (size_t i = 0; i < ARRAY_LEN(cues); i++)
        if (strstr(text, cues[i]))
            return true;
    return false;
}
