#include "policy/html/html.h"

#include <openssl/sha.h>

#include "policy/html/review.h"
#include "proto/base/base64.h"

extern const char html_style_css[];

/* The policy admits the one style sheet by its hash, so even a slip in escaping loads nothing. */
static void write_head(struct buf *out, const char *subject)
{
    uint8_t hash[SHA256_DIGEST_LENGTH];

    (void)SHA256((const uint8_t *)html_style_css, strlen(html_style_css), hash);
    markup(out, "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                "base-uri 'none'; form-action 'none'; img-src data:; style-src 'sha256-");
    base64_encode(out, slice_of(hash, sizeof hash));
    markup(out,
           "'\">\n<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
           "<link rel=\"icon\" href=\"data:,\">\n<title>mcpassay: audit of %s</title>\n<style>",
           subject);
    buf_add_str(out, html_style_css);
    markup(out, "</style></head>\n<body><main>\n");
}

static bool is_withheld(const struct evidence *evidence)
{
    evidence_each(gap, evidence, "gap")
        if (str_eq(json_get_string(gap->fields, "what"), "payloads"))
            return true;
    return false;
}

static void write_audit(struct buf *out, const cJSON *report, struct slice events)
{
    struct review review = { out, report, .no_model = "it was made from the report alone" };
    struct evidence evidence;
    struct error err;

    if (events.len == 0 || evidence_read(events, &evidence, &err) < 0) {
        /* The error may quote the log, and so a secret. */
        if (events.len > 0)
            review.no_model = "the evidence log is damaged";
        review_write(&review);
        return;
    }
    struct model *model = model_build(&evidence);
    review.events = events;
    review.model = model;
    review.withheld = is_withheld(&evidence);
    review_write(&review);
    model_free(model);
    evidence_free(&evidence);
}

void html_write(struct buf *out, const cJSON *report, struct slice events)
{
    if (json_get_array(report, "servers")) {
        write_head(out, "a batch of servers");
        batch_page_write(out, report);
    } else {
        write_head(out, json_get_string(json_get(report, "server"), "name") ?: "an MCP server");
        write_audit(out, report, events);
    }
    markup(out,
           "<footer>Made by mcpassay " MCPASSAY_VERSION ". An audit reports what it saw in one "
           "run. References to the OWASP MCP Top 10 point to related reading, and are no "
           "claim of compliance.</footer>\n</main></body></html>\n");
}
