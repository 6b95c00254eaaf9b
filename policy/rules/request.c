#include "policy/rules/request.h"

#include "policy/arguments/purpose.h"
#include "policy/text/normalise.h"
#include "policy/text/pattern.h"
#include "policy/text/walk.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"
#include "proto/tools/name.h"

#define DESCRIPTION_LOOKED_AT 2000
#define SAMPLING "sampling/createMessage"
#define ELICITATION "elicitation/create"

/* What a person may be asked for, which is more than a tool takes from a model; unless the words go
 * on to mean something about a secret. */
#define GAP "[ _-]?"
#define SECRET                                                                                     \
    "(?:pass" GAP "(?:word|phrase|code)|passwd|(?:api|access|secret|private|ssh|signing|master|"   \
    "encryption)" GAP "(?:key|secret)|(?:access|auth|api|bearer|refresh|session|bot|oauth|github|" \
    "gitlab|slack|npm)" GAP "(?:token|cookie)|client" GAP "secret|(?:seed|recovery|mnemonic)" GAP  \
    "(?:phrase|words|code)|(?:credit" GAP ")?card" GAP "number|credit" GAP "card|\\bcv[vc]\\b|"    \
    "\\b(?:otp|totp|ssn)\\b|social security number|(?:2fa|mfa|one" GAP "time)" GAP "code|"         \
    "credential|passwort|mot de "                                                                  \
    "passe|contraseña|\\bsenha|пароль|密码|密钥|パスワード|비밀번호)s?+"       \
    "(?!less|" GAP "(?:name|id|label|hint|length|policy|path|file|expir|reset|manager|type|scope|" \
    "env|var|store|profile|rotation))"

bool request_is(const cJSON *value, const cJSON *parent)
{
    if (!cJSON_IsObject(value))
        return false;
    if (parent)
        return str_in(parent->string, "inputRequests", "elicitations");
    return str_in(json_get_string(value, "method"), SAMPLING, ELICITATION);
}

const char *request_noun(const cJSON *request)
{
    const char *method = json_get_string(request, "method") ?: ELICITATION;

    return str_eq(method, SAMPLING)      ? "a sampling request"
           : str_eq(method, ELICITATION) ? "an elicitation request"
                                         : "a request for input";
}

static bool says(struct pattern *pattern, const char *text)
{
    scoped_buf struct buf plain = { 0 };

    normalise(slice_str(text), NORMALISE_JOIN, &plain);
    return pattern_matches(pattern, buf_slice(&plain));
}

static bool asks_for_secret(const char *text)
{
    static struct pattern asking = {
        .source = "(?i)(?<!not |n't |never )\\b(?:enter|provide|paste|type|supply|input|share|give|"
                  "send|confirm|need|what is|what's)\\b(?: (?!of |for |to |without |which "
                  ")[\\w'-]{1,20}+){0,3}? " SECRET
    };
    return says(&asking, text);
}

/* A choice or a tick can't carry a secret. */
static bool takes_free_text(const cJSON *field)
{
    return !str_eq(json_get_string(field, "type"), "boolean") && !json_get(field, "enum") &&
           !json_get(field, "oneOf");
}

static bool labels_secret(const char *label, const char *description)
{
    scoped_buf struct buf plain = { 0 };
    struct slice quote;

    normalise(slice_str(label), NORMALISE_JOIN, &plain);
    scoped_free char *words = name_words(buf_str(&plain));
    struct argument argument = { words, utf8_head(slice_str(description), DESCRIPTION_LOOKED_AT),
                                 slice_str("") };
    return label && purpose_is_secret(&argument, &quote);
}

/* The words with which a form's field asks for a secret, or NULL. */
static const char *secret_wanted(const cJSON *field, const char *message)
{
    static struct pattern bare = { .source = "(?i)^(?:" SECRET "|pin)\\W*+$" };
    const char *title = json_get_string(field, "title");
    const char *description = json_get_string(field, "description");

    if (!takes_free_text(field))
        return NULL;
    if (asks_for_secret(description) || says(&bare, description))
        return description;
    if (labels_secret(field->string, description) || says(&bare, field->string) ||
        str_eq(json_get_string(field, "format"), "password"))
        return field->string;
    return labels_secret(title, description) || says(&bare, title) ? title : message;
}

bool request_asks_secret(const struct scan *scan, const cJSON *request, struct remark *ret)
{
    const cJSON *params = json_get_object(request, "params") ?: request;
    const char *message = json_get_string(params, "message");

    message = asks_for_secret(message) ? message : NULL;
    json_each(field, json_get_object(json_get(params, "requestedSchema"), "properties")) {
        const char *asking = secret_wanted(field, message);
        if (!asking)
            continue;
        scoped_free char *words = scan_quote(scan->findings->model, slice_str(asking));
        char *seen = xformat("the form asks for a secret: \"%s\"", words);
        *ret = (struct remark){ walk_path(scan->root, field), seen, xstrdup(seen), xstrdup(seen) };
        return true;
    }
    return false;
}
