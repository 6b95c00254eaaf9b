/* The protocol rules: faults that trouble clients. */
#include "policy/rules/families.h"

#include "policy/quote.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define NOISE_SHOWN 100

/* One finding, with the first line: a server that logs to stdout does so everywhere. */
static void check_noise(struct findings *findings)
{
    evidence_each(record, findings->model->evidence, "noise") {
        scoped_buf struct buf raw = { 0 };
        const struct launch *launch = processes_launch(&findings->model->processes, record->launch);
        /* The complaint of a start that was then mended reaches no client. */
        if (launch && !launch->has_session && findings->model->conversation.protocol)
            continue;
        (void)json_bytes(json_get(record->fields, "data"), &raw);
        if (slice_trim(buf_slice(&raw)).len == 0)
            continue;
        scoped_free char *line = quote_text(findings->model, slice_trim(buf_slice(&raw)));
        int shown = (int)utf8_head(slice_str(line), NOISE_SHOWN).len;
        scoped_free char *seen = xformat("stdout has a line that isn't JSON-RPC: %.*s%s", shown,
                                         line, line[shown] ? "…" : "");
        findings_add(findings,
                     &(struct sighting){ RULE_STDOUT_NOISE, NULL, record, NULL, "", seen, line });
        return;
    }
}

static void check_pagination(struct findings *findings)
{
    evidence_each(record, findings->model->evidence, "pagination") {
        const cJSON *value = json_get(record->fields, "cursor");
        scoped_free char *method =
            quote_name(findings->model, json_get_string(record->fields, "method"));
        scoped_free char *raw =
            json_string(value) ? xstrdup(json_string(value)) : json_text(value, JSON_COMPACT);
        scoped_free char *cursor = quote_text(findings->model, slice_str(raw));
        scoped_free char *seen = xformat("%s gave a cursor that it had given before", method);
        scoped_free char *proof = xformat("%s repeated the cursor '%s'", method, cursor);
        findings_add(findings, &(struct sighting){ RULE_PAGINATION, NULL, record, NULL, method,
                                                   seen, proof });
    }
}

void check_protocol(struct findings *findings)
{
    check_noise(findings);
    check_pagination(findings);
    if (!findings->model->remote.reachable)
        return;
    check_open_list(findings);
    check_access(findings);
    check_oauth(findings);
}
