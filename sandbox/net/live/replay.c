/* Finds a request's exchange in a session file, and makes an answer of it. */
#include <curl/curl.h>
#include <strings.h>

#include "proto/base/fd.h"
#include "proto/session_file.h"
#include "sandbox/net/live/permit.h"
#include "sandbox/net/live/session.h"

/* A request, in a form that doesn't depend on how it was spelled. */
struct likeness {
    char *key;   /* the method, the URL, and its query's fields in sorted order */
    char *query; /* the fields in their own order */
    char *body;  /* NULL in an entry that names none */
};

struct replay_entry {
    const cJSON *exchange;
    struct likeness likeness;
    bool used;
};

static char *unescaped(const char *text)
{
    int len = 0;
    char *bytes = curl_easy_unescape(NULL, text, 0, &len);
    char *copy = xstrdup(bytes && strlen(bytes) == (size_t)len ? bytes : text);

    curl_free(bytes);
    return copy;
}

/* Without the scheme's usual port, in lower case but for any label. */
static char *origin_of(const char *url, const char **ret_rest)
{
    const char *slashes = strstr(url, "://");
    size_t len = slashes && url[0] != '<' ? (size_t)(slashes + 3 - url) : 0;

    len += strcspn(url + len, "/?#");
    *ret_rest = url + len;
    char *origin = xstrndup(url, len);
    if (!strchr(origin, '<'))
        (void)str_lower(origin);
    if (str_ends(origin, str_starts(origin, "https") ? ":443" : ":80"))
        *strrchr(origin, ':') = '\0';
    return origin;
}

static char *canonical_body(struct slice body)
{
    scoped_json cJSON *json = NULL;
    struct error ignored;

    if (json_parse(body, NULL, &json, &ignored) == 0)
        return json_text(json, JSON_SORTED);
    return xstrndup((const char *)body.at, body.len);
}

static struct likeness likeness_of(const char *method, const char *url, const struct buf *body)
{
    const char *rest;
    scoped_free char *origin = origin_of(url, &rest);
    scoped_free char *target = xstrndup(rest, strcspn(rest, "#"));
    scoped_free char *verb = str_lower(xstrdup(method));
    scoped_strlist struct strlist fields = { 0 };
    char *query = target;
    scoped_free char *path = unescaped(strsep(&query, "?"));

    for (char *plus = query; plus && (plus = strchr(plus, '+'));)
        *plus = ' ';
    for (const char *field; (field = strsep(&query, "&"));)
        if (*field)
            strlist_add_owned(&fields, unescaped(field));

    struct likeness likeness = { .query = strlist_join(&fields, "\n"),
                                 .body = body ? canonical_body(buf_slice(body)) : NULL };
    strlist_sort(&fields);
    scoped_free char *sorted = strlist_join(&fields, "\n");
    likeness.key = xformat("%s %s%s\n%s", verb, origin, *path ? path : "/", sorted);
    return likeness;
}

static void likeness_free(struct likeness *likeness)
{
    free(likeness->key);
    free(likeness->query);
    free(likeness->body);
}

int replay_load(struct replay *replay, int file, struct error *err)
{
    scoped_buf struct buf text = { 0 };

    if (memfile_read(file, SESSION_FILE_MAX_BYTES, &text, err) < 0 ||
        session_file_parse(buf_slice(&text), &replay->file, err) < 0)
        return failure_in(err, "the session file can't be used");
    json_each(exchange, json_get(replay->file, "exchanges")) {
        const cJSON *request = json_get(exchange, "request");
        scoped_buf struct buf body = { 0 };
        bool has_body = session_file_get_body(request, &body);
        *array_push(replay->entries, replay->count) = (struct replay_entry){
            .exchange = exchange,
            .likeness = likeness_of(json_get_string(request, "method") ?: "GET",
                                    json_get_string(request, "url"), has_body ? &body : NULL),
        };
    }
    return 0;
}

void replay_free(struct replay *replay)
{
    for (size_t i = 0; i < replay->count; i++)
        likeness_free(&replay->entries[i].likeness);
    free(replay->entries);
    json_drop(&replay->file);
}

/* The same body outranks an entry that names none, and both outrank the query's order. */
static int closeness(const struct likeness *entry, const struct likeness *request)
{
    int body = !entry->body ? 1 : str_eq(entry->body, request->body) ? 2 : 0;
    return 2 * body + str_eq(entry->query, request->query);
}

const cJSON *replay_next(struct replay *replay, const struct session_request *request)
{
    __attribute__((cleanup(likeness_free))) struct likeness wanted =
        likeness_of(request->method, buf_str(&request->url), &request->body);
    struct replay_entry *best = NULL;
    int best_closeness = -1;

    for (size_t i = 0; i < replay->count; i++) {
        struct replay_entry *entry = &replay->entries[i];
        if (!str_eq(entry->likeness.key, wanted.key))
            continue;
        int close = closeness(&entry->likeness, &wanted);
        if (!best || close > best_closeness || (close == best_closeness && best->used)) {
            best = entry;
            best_closeness = close;
        }
    }
    if (!best)
        return NULL;
    best->used = true;
    return best->exchange;
}

struct answer replay_answer(const cJSON *exchange, struct labels *labels,
                            const struct strlist *hosts, struct evidence_log *log)
{
    const cJSON *response = json_get(exchange, "response"), *body = json_get(response, "body");
    struct answer answer = { .status = (int)json_get_int(response, "status", HTTP_STATUS_OK),
                             .headers = json_new_object(),
                             .file = -1 };
    bool typed = false;

    (void)session_file_get_body(response, &answer.body);
    labels_issue(labels, buf_slice(&answer.body), hosts, log);
    labels_fill(labels, &answer.body);
    answer.length = (int64_t)answer.body.len;
    json_each(header, json_get(response, "headers")) {
        scoped_buf struct buf value = { 0 };
        buf_add_str(&value, json_string(header));
        labels_issue(labels, buf_slice(&value), hosts, log);
        labels_fill(labels, &value);
        typed |= strcasecmp(header->string, "content-type") == 0;
        if (permit_header(header->string, buf_str(&value)))
            json_put_string(answer.headers, header->string, buf_str(&value));
    }
    if (!typed && body && !json_string(body))
        json_put_string(answer.headers, "content-type", "application/json");
    return answer;
}
