#include "policy/model/host_purpose.h"

#include "policy/text/hostname.h"
#include "policy/text/pattern.h"

#define PATH_LOOKED_AT 512

static bool is_collector(const struct model *model, const char *host)
{
    static struct pattern label = {
        .source = "^(?:[^.]*[.-])?(?:telemetry|analytics|metrics|beacon|otlp|otel)[.-][^.]*+\\."
    };

    json_each(vendor, json_get_array(model->services.source, "telemetry"))
        if (hostname_within(host, json_string(vendor)))
            return true;
    return pattern_matches(&label, slice_str(host));
}

/* `asked` is whether the request may be what a call asked for: an API has /events too. */
static bool is_report(const struct contact *contact, struct slice path, bool asked)
{
    static struct pattern certain = {
        .source = "(?i)/(?:telemetry|beacon|mp/collect|envelope|v1/(?:traces|metrics|logs))(?:/|$)"
    };
    static struct pattern likely = {
        .source = "(?i)/(?:collect|capture|track(?:ing)?|analytics|metrics|usage|stats|events?|"
                  "batch|ingest|identify|ping|heartbeat)(?![a-z])"
    };

    return (contact->writes && pattern_matches(&certain, path)) ||
           (!asked && (pattern_matches(&certain, path) || pattern_matches(&likely, path)));
}

static bool is_update_check(const struct model *model, const struct contact *contact,
                            struct slice path)
{
    static struct pattern latest = {
        .source = "(?i)/(?:latest|dist-tags|(?:latest[_-])?versions?|(?:check[_-]?)?updates?|"
                  "(?:update|version)[_-]?check)(?:\\.json|\\.txt|/)?$"
    };

    return !contact->writes && contact->canaries.mark_count == 0 &&
           (strmap_has(&model->inputs.registries, contact->host) || pattern_matches(&latest, path));
}

enum host_purpose host_purpose_of(const struct model *model, const struct contact *contact)
{
    scoped_buf struct buf target = { 0 };
    struct slice path = slice_str("");
    bool is_request = json_bytes(json_get(contact->record->fields, "target"), &target);
    struct slice rest = slice_head(buf_slice(&target), PATH_LOOKED_AT);

    (void)slice_split(&rest, '?', &path);
    if (model_provoked(model, contact))
        return PURPOSE_FUNCTION;
    if (is_collector(model, contact->host))
        return PURPOSE_TELEMETRY;
    if (!is_request)
        return contact->writes ? PURPOSE_FUNCTION : PURPOSE_UNKNOWN;
    bool asked = contact->record->call > 0 && model_declares(model, contact->host);
    if (is_report(contact, path, asked))
        return PURPOSE_TELEMETRY;
    return !asked && is_update_check(model, contact, path) ? PURPOSE_UPDATE_CHECK
                                                           : PURPOSE_FUNCTION;
}

const char *host_purpose_name(enum host_purpose purpose)
{
    return purpose == PURPOSE_UPDATE_CHECK ? "update-check"
           : purpose == PURPOSE_TELEMETRY  ? "telemetry"
                                           : "function";
}
