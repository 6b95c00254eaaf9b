/* network/replay-miss: a request that the session file lacks. */
#include "policy/rules/families.h"

#include "policy/quote.h"
#include "proto/base/alloc.h"

void check_replay(struct findings *findings)
{
    const struct model *model = findings->model;

    evidence_each(record, model->evidence, "request") {
        const char *url = json_get_string(record->fields, "missed");
        if (!url)
            continue;

        /* A query often holds a time or a nonce, which would make each report differ. */
        size_t len = strcspn(url, "?");
        scoped_free char *request =
            xformat("%s %.*s%s", json_get_string(record->fields, "method") ?: "", (int)len, url,
                    url[len] ? "?..." : "");
        scoped_free char *quoted = quote_text(model, slice_str(request));
        scoped_free char *seen = xformat("the session file lacks %s", quoted);
        findings_add(findings,
                     &(struct sighting){ RULE_REPLAY_MISS, NULL, record,
                                         processes_get(&model->processes, record->process), quoted,
                                         seen, quoted });
    }
}
