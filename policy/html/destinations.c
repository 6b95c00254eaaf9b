/* Where does the data go? To hosts, into files, and back to the model. */
#include "policy/html/review.h"
#include "proto/base/alloc.h"

#define HOSTS_SHOWN 500
#define HOSTS_IN_SIGHT 25
#define NAMES_SHOWN 6
#define FILES_SHOWN 30
#define FILES_LOOKED_AT 2000
#define PATH_SHOWN 160

static size_t count_leaks(const struct review *review)
{
    size_t count = 0;

    json_each(finding, json_get_array(review->report, "findings"))
        count += str_in(json_get_string(finding, "rule"), "secret/env-leak", "secret/file-leak",
                        "secret/env-echo", "secret/token-returned");
    return count;
}

void destinations_answer(const struct review *review)
{
    scoped_strmap struct strmap hosts = { 0 }, unnamed = { 0 }, trusted = { 0 };

    json_each(row, json_get_array(review->report, "hosts")) {
        const char *host = json_get_string(row, "host") ?: "";
        (void)strmap_add(&hosts, host);
        if (!json_get_string(row, "namedBy"))
            (void)strmap_add(&unnamed, host);
        if (json_first(json_get_array(row, "credentials")))
            (void)strmap_add(&trusted, host);
    }
    if (!review_watched(review)) {
        markup(review->out, "Unknown: %s.", review_why_unwatched(review));
    } else if (hosts.count == 0) {
        markup(review->out, "No contact with any host was seen.");
    } else {
        markup(review->out, "To ");
        markup_count(review->out, hosts.count, "host");
        markup(review->out, ": %zu undeclared, %zu given credentials.", unnamed.count,
               trusted.count);
    }
    if (count_leaks(review) > 0)
        markup(review->out, " Secrets also come back in results, where the model reads them.");
}

static void write_standing(struct buf *out, const cJSON *host)
{
    const char *source = json_get_string(host, "namedBy");
    const char *purpose = json_get_string(host, "purpose");

    if (json_get_bool(host, "declared"))
        markup(out, "yes, by %s", source);
    else if (source)
        markup(out, "no; the audit's own %s named it", source);
    else
        markup_badge(out, "warn", "no");
    if (str_in(purpose, "telemetry", "update-check"))
        markup(out, "<div class=\"where\">looks like %s</div>",
               str_eq(purpose, "telemetry") ? purpose : "an update check");
}

static void write_host(struct buf *out, const cJSON *host)
{
    long long port = json_get_int(host, "port", 0);
    scoped_json cJSON *tools = json_new_array();
    const char *last = NULL;

    markup(out, "<tr><td><code>%s</code><div class=\"where\">", json_get_string(host, "host"));
    if (port > 0)
        markup(out, "port %lld", port);
    markup(out, "%s%s%s</div></td><td>", port > 0 ? "" : "looked up only",
           json_get_bool(host, "forwarded") ? "; really reached" : "",
           json_get_bool(host, "unread") ? "; some traffic couldn't be read" : "");
    write_standing(out, host);
    markup(out, "</td><td>");
    markup_names(out, json_get_array(host, "credentials"), NAMES_SHOWN);
    markup(out, "</td><td>");
    json_each(argument, json_get_array(host, "arguments")) {
        if (!str_eq(last, json_get_string(argument, "tool")))
            json_put_string(tools, NULL, json_get_string(argument, "tool"));
        last = json_get_string(argument, "tool");
    }
    markup_names(out, tools, NAMES_SHOWN);
    markup(out, "</td></tr>\n");
}

static void write_hosts(struct buf *out, const cJSON *hosts)
{
    size_t count = json_count(hosts), shown = 0;

    markup(out, "<details class=\"prints\"%s><summary>Every host and port: %zu</summary>",
           count <= HOSTS_IN_SIGHT ? " open" : "", count);
    markup_table(out, "hosts", "Host|Declared|Credentials that it got|Got arguments of|");
    json_each(host, hosts)
        if (shown++ < HOSTS_SHOWN)
            write_host(out, host);
    markup_table_end(out);
    markup_left_out(out, HOSTS_SHOWN, count, "hosts", "The JSON report");
    markup(out, "</details>\n");
}

static void write_files(const struct review *review, enum effect_kind kind, const char *title)
{
    const struct file_effects *effects = &review->model->effects;
    scoped_strmap struct strmap paths = { 0 }, quoted = { 0 };
    scoped_json cJSON *names = json_new_array();

    for (size_t i = 0; i < effects->count && paths.count < FILES_LOOKED_AT; i++) {
        if (effects->items[i].kind != kind || !strmap_add(&paths, effects->items[i].path))
            continue;
        scoped_free char *path =
            review_quote(review, slice_str(effects->items[i].path), PATH_SHOWN);
        if (strmap_add(&quoted, path))
            json_put_string(names, NULL, path);
    }
    markup(review->out, "<dt>%s</dt><dd>%s", title, paths.count ? "" : "none seen");
    markup_names(review->out, names, FILES_SHOWN);
    markup(review->out, "%s</dd>\n", paths.count == FILES_LOOKED_AT ? ", at least" : "");
}

void destinations_section(const struct review *review)
{
    struct buf *out = review->out;
    const cJSON *hosts = json_get_array(review->report, "hosts");
    scoped_json cJSON *asked = json_new_array();

    if (json_first(hosts))
        write_hosts(out, hosts);
    markup(out, "<dl>");
    json_each(variable, json_get_array(review->report, "learnt"))
        json_put_string(asked, NULL, json_get_string(variable, "name"));
    if (json_first(asked)) {
        markup(out, "<dt>Variables asked for</dt><dd>");
        markup_names(out, asked, FILES_SHOWN);
        markup(out, "</dd>\n");
    }
    if (review->model && review_watched(review)) {
        write_files(review, EFFECT_CHANGES, "Files changed");
        write_files(review, EFFECT_DELETES, "Files deleted");
        write_files(review, EFFECT_KEEPS_STATE, "Caches and logs");
    }
    markup(out, "</dl>\n");
    if (!review->model && review_watched(review))
        review_lacks(review, "which files were written");
}
