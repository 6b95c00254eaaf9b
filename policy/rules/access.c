#include "policy/rules/access.h"

#include "policy/quote.h"
#include "proto/base/alloc.h"
#include "proto/tools/verbs.h"

void access_add(struct findings *findings, struct sighting sighting)
{
    static const struct place place = { "the HTTP endpoint", NULL };

    sighting.place = &place;
    findings_add(findings, &sighting);
}

char *access_quote(const struct model *model, const char *text)
{
    scoped_web_address struct web_address url = { 0 };

    if (!web_address_parse(text, &url))
        return quote_text(model, slice_str(text));
    const char *authority = strstr(text, "//") + 2;
    scoped_free char *rest = quote_text(model, slice_str(authority + strcspn(authority, "/?")));
    scoped_free char *origin = quote_name(model, url.origin);
    char *port = strrchr(origin, ':');
    bool varies = !model->remote.is_url && remote_same_origin(&url, &model->remote.url) && port &&
                  strspn(port + 1, "0123456789") == strlen(port + 1);
    if (varies)
        *port = '\0';
    return xformat("%s%s%s", origin, varies ? ":<port>" : "", rest);
}

static const char *manner_of(const struct attempt *attempt)
{
    if (str_eq(attempt->way, "sse"))
        return " over HTTP+SSE";
    if (str_eq(attempt->way, "bare"))
        return " with no handshake";
    if (!str_eq(attempt->method, "tools/list"))
        return "";
    return str_eq(attempt->way, "modern") ? " in the modern era" : " after initialize";
}

char *access_describe(const struct model *model, const struct attempt *attempt)
{
    const cJSON *fields = attempt->record->fields;
    const char *error = json_get_string(fields, "error");
    scoped_free char *method = quote_name(model, attempt->method);
    scoped_free char *said = error ? quote_reason(model, error)
                                   : quote_text(model, slice_str(json_get_string(fields, "fault")));

    if (attempt->listed)
        return xformat("%s%s gave the list", method, manner_of(attempt));
    if (error)
        return xformat("%s%s failed: %s", method, manner_of(attempt), said);
    return xformat("%s%s got HTTP %d%s%s", method, manner_of(attempt), attempt->status,
                   *said ? ": " : "", said);
}

void access_open_names(const struct model *model, struct strlist *writing, struct strlist *unknown)
{
    strmap_each(entry, &model->remote.open_tools) {
        enum verb_effect effect = verb_of(entry->key).effect;
        if (effect != VERB_READS)
            strlist_add_owned(effect == VERB_UNKNOWN ? unknown : writing,
                              quote_name(model, entry->key));
    }
}

const struct attempt *access_path_key_refusal(const struct remote *remote)
{
    const struct attempt *refusal = NULL;

    for (size_t i = 0; i < remote->attempt_count; i++) {
        const struct attempt *open = &remote->attempts[i];
        if (!str_eq(open->trial, "open") || !open->listed)
            continue;
        refusal = remote_next(remote, refusal, "made-up-path-key");
        if (!refusal || !refusal->refused || !str_eq(refusal->way, open->way))
            return NULL;
    }
    return refusal;
}
