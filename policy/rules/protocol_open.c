/* protocol/open-tool-list: what a caller without credentials is offered. */
#include "policy/rules/families.h"

#include "policy/rules/access.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

#define CAVEAT "Names are only a hint, and no call was tried"

/* The providers' own APIs: Google's, and the servers that AWS manages for its own services. Domains
 * under which customers run their own code don't belong here. */
static bool on_checking_platform(const struct remote *remote)
{
    static struct pattern platform = {
        .source = "(?:^|\\.)googleapis\\.com\\z|^(?:aws|ecs|eks)-mcp\\.[a-z0-9-]++\\.api\\.aws\\z"
    };

    return remote->url.secure && pattern_matches(&platform, slice_str(remote->url.host));
}

static bool names_endpoint(const struct remote *remote, const char *text)
{
    scoped_free char *whole = web_address_resolve(&remote->url, text);
    scoped_free char *card = xformat("%s/server-card", remote->url.path);
    scoped_web_address struct web_address url = { 0 };

    return *text && web_address_parse(whole, &url) && remote_same_origin(&url, &remote->url) &&
           str_in(url.path, remote->url.path, card);
}

/* The format is a draft, and its versions nest the address differently. */
static bool lists_endpoint(const struct remote *remote, const cJSON *value)
{
    json_each(item, value)
        if (json_string(item)
                ? str_in(item->string, "url", "endpoint") &&
                      names_endpoint(remote, json_string(item))
                : !str_in(item->string, "host", "publisher") && lists_endpoint(remote, item))
            return true;
    return false;
}

static bool in_catalog(const struct model *model)
{
    lookup_each(lookup, &model->metadata)
        if (str_in(lookup->kind, "catalog", "card") && model->remote.url.host &&
            lists_endpoint(&model->remote, lookup->document))
            return true;
    return false;
}

/* Why an open list is expected here, whatever it holds; or NULL. */
static const char *excuse_of(const struct model *model)
{
    if (!model->remote.is_url && model->remote.exposure == ADDRESS_LOOPBACK)
        return "; it listens on loopback alone";
    if (access_path_key_refusal(&model->remote))
        return "; the key in its URL's path is what admits a caller";
    if (in_catalog(model))
        return "; its origin's /.well-known/ai-catalog.json lists it";
    if (on_checking_platform(&model->remote))
        return "; its cloud platform checks identity on each call";
    return NULL;
}

static char *describe_names(struct strlist *writing, struct strlist *unknown)
{
    scoped_free char *names = findings_name_few(writing->count > 0 ? writing : unknown);

    if (writing->count > 0)
        return xformat("by name, %s write%s", names, writing->count == 1 ? "s" : "");
    if (unknown->count > 0)
        return xformat("no name plainly writes, but %s could do anything", names);
    return xstrdup("by name, all only read");
}

/* The audit's own calls, under --probe or in the sandbox, are no part of this check. */
static const char *caveat_of(const struct model *model)
{
    return model->conversation.calls.count > 0 ? CAVEAT " for this check" : CAVEAT;
}

void check_open_list(struct findings *findings)
{
    const struct model *model = findings->model;
    const struct remote *remote = &model->remote;
    scoped_strlist struct strlist writing = { 0 }, unknown = { 0 };
    size_t count = remote->open_tools.count, proofs = 0;

    if (count == 0)
        return;
    access_open_names(model, &writing, &unknown);
    const char *excuse = writing.count > 0 ? excuse_of(model) : NULL;
    scoped_free char *names = describe_names(&writing, &unknown);
    scoped_free char *seen = xformat("it lists %zu tool%s without credentials: %s%s. %s", count,
                                     count == 1 ? "" : "s", names, excuse ?: "", caveat_of(model));
    /* Sorted by now. A waiver lapses when another writing tool is opened up. */
    scoped_free char *subject = strlist_join(&writing, " ");
    struct sighting sighting = {
        .rule = RULE_OPEN_TOOL_LIST,
        .severity = SEVERITY(writing.count > 0 && !excuse ? SEVERITY_CRITICAL : SEVERITY_INFO),
        .record = remote->record,
        .subject = subject,
        .seen = seen,
    };

    attempt_each(attempt, remote, "open") {
        if (!json_first(json_get_array(attempt->record->fields, "tools")))
            continue;
        scoped_free char *outcome = access_describe(model, attempt);
        scoped_free char *proof = xformat("with no credentials, %s", outcome);
        sighting.proof = proof;
        access_add(findings, sighting);
        proofs++;
    }
    sighting.proof = "the audit, which had no credentials, was given the list";
    if (proofs == 0)
        access_add(findings, sighting);
}
