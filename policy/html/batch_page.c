/* A batch: a row for each server, worst first, and then each server's own review. */
#include "policy/html/review.h"
#include "proto/base/alloc.h"

#define SERVERS_SHOWN 5000
#define NAMES_SHOWN 3
/* No further review begins once the page is this large. */
#define PAGE_BYTES (8 * MIB)

static int rank_of(const cJSON *server)
{
    const char *verdict = json_get_string(json_get(server, "report"), "verdict");
    return str_eq(verdict, "fail") ? 0 : str_eq(verdict, "pass") ? 2 : 1;
}

static void write_numbers(struct buf *out, const char *title, const cJSON *numbers,
                          const char *const *keys_and_words)
{
    if (!numbers)
        return;
    markup(out, "<dt>%s</dt><dd>", title);
    for (const char *const *at = keys_and_words; *at; at += 2)
        markup(out, "%s%lld %s", at == keys_and_words ? "" : ", ",
               (long long)json_get_int(numbers, at[0], 0), at[1]);
    markup(out, "</dd>\n");
}

static void write_header(struct buf *out, const cJSON *batch)
{
    markup(out, "<header><p class=\"kicker\">MCP server audit</p><h1>A batch of ");
    markup_count(out, json_count(json_get_array(batch, "servers")), "server");
    markup(out, "</h1><dl>");
    write_numbers(
        out, "Verdicts", json_get_object(batch, "verdicts"),
        (const char *const[]){ "fail", "fail", "incomplete", "incomplete", "pass", "pass", NULL });
    write_numbers(out, "Tools", json_get_object(batch, "census"),
                  (const char *const[]){ "tools", "in all", "annotated", "with hints", "readOnly",
                                         "read-only", "destructive", "destructive", "openWorld",
                                         "open to the world", NULL });
    write_numbers(out, "URLs", json_get_object(batch, "sweep"),
                  (const char *const[]){
                      "urls", "in all", "reachable", "reachable", "askedAuthentication",
                      "asked for credentials", "answeredOpenly", "answered without", "listedTools",
                      "listed tools", "listedWriteTools", "listed tools that write", NULL });
    write_numbers(out, "Shard", json_get_object(batch, "shard"),
                  (const char *const[]){ "index", "is this one", "count", "in all", NULL });
    markup(out, "</dl></header>\n");
}

static void write_remarks(struct buf *out, const cJSON *server)
{
    const cJSON *repeat = json_get_object(server, "repeat");
    const cJSON *reason = json_first(json_get_array(json_get(server, "report"), "incomplete"));

    if (json_get_string(server, "error") || reason)
        markup(out, "<div class=\"where\">%s</div>",
               json_get_string(server, "error") ?: json_get_string(reason, "why"));
    if (!repeat)
        return;
    markup(out, "<div class=\"where\">%s in %lld runs ",
           json_get_bool(repeat, "same") ? "the same" : "NOT the same",
           (long long)json_get_int(repeat, "runs", 0));
    markup_names(out, json_get_array(repeat, "differences"), NAMES_SHOWN);
    markup(out, "</div>");
}

static void write_row(struct buf *out, const cJSON *server, int number, bool linked)
{
    const cJSON *report = json_get(server, "report");

    if (linked)
        markup(out, "<tr><td><a href=\"#q%d-0\">%s</a>", number, json_get_string(server, "name"));
    else
        markup(out, "<tr><td>%s", json_get_string(server, "name"));
    if (json_get_string(server, "file"))
        markup(out, "<div class=\"where\">%s:%lld</div>", json_get_string(server, "file"),
               (long long)json_get_int(server, "line", 0));
    markup(out, "</td><td>");
    verdict_write_badge(out, report);
    markup(out, "</td><td>");
    verdict_write_counts(out, report);
    write_remarks(out, server);
    markup(out, "</td><td>%zu</td><td>%zu</td></tr>\n", json_count(json_get_array(report, "tools")),
           json_count(json_get_array(report, "hosts")));
}

static void write_review(struct buf *out, const cJSON *server, int number)
{
    markup(out, "<details class=\"server prints\"><summary>");
    verdict_write_badge(out, json_get(server, "report"));
    markup(out, "%s</summary><div id=\"q%d-0\">\n", json_get_string(server, "name"), number);
    review_write(&(struct review){ out, json_get(server, "report"), number,
                                   .no_model = "a batch report holds no evidence" });
    markup(out, "</div></details>\n");
}

static void write_gaps(struct buf *out, const cJSON *batch)
{
    size_t count = 0;

    markup(out, "<section><h2>Known gaps</h2><ul class=\"gaps\">\n");
    json_each(entry, json_get_array(batch, "skipped"))
        if (count++ < SERVERS_SHOWN)
            markup(out, "<li><b>%s</b> was not audited: %s.</li>\n", json_get_string(entry, "name"),
                   json_get_string(entry, "why"));
    markup(out, "<li>Each server's review ends with its own gaps.</li></ul>\n");
    markup_left_out(out, SERVERS_SHOWN, count, "skipped entries", "The JSON report");
    markup(out, "</section>\n");
}

void batch_page_write(struct buf *out, const cJSON *batch)
{
    const cJSON *servers = json_get_array(batch, "servers");
    scoped_buf struct buf reviews = { 0 };
    size_t reviewed = 0;
    int number = 0;

    write_header(out, batch);
    verdict_write_banner(out, batch);
    markup_table(out, "servers", "Server|Verdict|Findings|Tools|Hosts|");
    for (int rank = 0; rank <= 2; rank++) {
        json_each(server, servers) {
            if (rank_of(server) != rank || ++number > SERVERS_SHOWN)
                continue;
            bool fits = reviews.len < PAGE_BYTES;
            write_row(out, server, number, fits);
            if (fits)
                write_review(&reviews, server, number);
            reviewed += fits;
        }
    }
    markup_table_end(out);
    markup_left_out(out, SERVERS_SHOWN, json_count(servers), "servers", "The JSON report");
    findings_unused_waivers(out, batch);
    markup(out, "<section><h2>Each server</h2>\n");
    buf_add_slice(out, buf_slice(&reviews));
    markup_left_out(out, reviewed, json_count(servers), "reviews", "The JSON report");
    markup(out, "</section>\n");
    write_gaps(out, batch);
}
