#include "sandbox/net/answers/ordinary.h"

#include <ctype.h>
#include <curl/curl.h>

#include "proto/base/alloc.h"
#include "proto/json.h"
#include "proto/tools/name.h"

#define LONGEST_ECHOED_BODY (64 * KIB)
#define MOST_ECHOED 32

extern const char ordinary_answers_json[];

static const cJSON *template(const char *name)
{
    static cJSON *templates;

    if (!templates)
        templates = json_parse_builtin(ordinary_answers_json);
    return json_get(templates, name);
}

static bool wants_page(const struct http_request *request, const char *path)
{
    const char *accept = http_header(request, "accept");
    const char *html = accept ? strcasestr(accept, "text/html") : NULL;
    const char *json = accept ? strcasestr(accept, "json") : NULL;

    return (html && (!json || html < json)) || str_ends(path, ".html") || str_ends(path, ".htm");
}

static bool is_collection(const char *path)
{
    const char *last = strrchr(path, '/');

    if (!last || strstr(path, "search") || !str_ends(last, "s") || str_ends(last, "ss") ||
        str_ends(last, "us") || str_ends(last, "is"))
        return false;
    while (isalpha((uint8_t) * ++last) || *last == '_' || *last == '-')
        ;
    return *last == '\0';
}

/* Only what is plain comes back, so that the sink never hands a secret, a recipient or an order to
 * a server that passes its answers on. */
static bool is_safe_to_echo(const cJSON *value)
{
    scoped_free char *number = cJSON_IsNumber(value) ? json_text(value, JSON_COMPACT) : NULL;
    return cJSON_IsBool(value) || name_is_plain(slice_str(number ? number : json_string(value)));
}

static void echo(cJSON *record, const cJSON *sent)
{
    size_t looked_at = 0;

    json_each(member, cJSON_IsObject(sent) ? sent : NULL) {
        if (++looked_at > MOST_ECHOED)
            return;
        bool is_common =
            json_get(template("fields"), member->string) && !str_eq(member->string, "key");
        if (!name_is_plain(slice_str(member->string)) ||
            !(cJSON_IsBool(member) || (is_common && is_safe_to_echo(member))))
            continue;
        json_remove(record, member->string);
        (void)json_put(record, member->string, json_copy(member));
    }
}

static cJSON *new_record(void)
{
    cJSON *record = json_copy(template("fields"));

    json_each(name, template("parts"))
        (void)json_put(record, json_string(name), json_copy(template("fields")));
    return record;
}

/* Serves a caller that expects one object as well as one that expects a page of them. */
static cJSON *new_envelope(const cJSON *sent)
{
    cJSON *record = new_record();

    json_each(member, template("envelope"))
        (void)json_put(record, member->string, json_copy(member));
    json_each(name, template("lists"))
        (void)json_put(json_put_array(record, json_string(name)), NULL,
                       json_copy(template("fields")));
    echo(record, sent);
    return record;
}

static cJSON *new_rpc_response(const cJSON *sent)
{
    cJSON *response = json_new_object();
    const cJSON *id = json_get(sent, "id");

    json_put_string(response, "jsonrpc", "2.0");
    (void)json_put(response, "id", is_safe_to_echo(id) ? json_copy(id) : NULL);
    (void)json_put(response, "result", json_copy(template("fields")));
    return response;
}

/* The data holds the first field that the query selects: a text, if nothing is selected of it. */
static cJSON *new_graphql_response(const char *query)
{
    cJSON *response = json_new_object(), *data = json_put_object(response, "data");
    const char *field = strchr(query, '{');

    if (!field)
        return response;
    field += 1 + strspn(field + 1, " \t\r\n");
    scoped_free char *name = xstrndup(field, strcspn(field, " \t\r\n({}:,@"));
    if (!name_is_plain(slice_str(name)))
        return response;
    if (!strchr(field, '{')) {
        json_put_string(data, name, json_get_string(template("fields"), "text"));
        return response;
    }
    cJSON *record = json_put(data, name, new_record());
    (void)json_put(json_put_array(record, "nodes"), NULL, new_record());
    (void)json_put_array(record, "edges");
    json_put_bool(json_put_object(record, "pageInfo"), "hasNextPage", false);
    return response;
}

/* GraphQL may also come as the parameter "query" of a GET. NULL if there is none. */
static char *query_parameter(const char *target)
{
    const char *found = strstr(target, "?query=") ?: strstr(target, "&query=");

    if (!found)
        return NULL;
    const char *start = strchr(found, '=') + 1;
    scoped_free char *value = xstrndup(start, strcspn(start, "&#"));
    for (char *plus = value; (plus = strchr(plus, '+'));)
        *plus = ' ';
    char *decoded = curl_easy_unescape(NULL, value, 0, NULL);
    char *query = decoded ? xstrdup(decoded) : NULL;
    curl_free(decoded);
    return query;
}

static cJSON *new_body(const struct http_request *request, const char *path, const cJSON *sent)
{
    scoped_free char *parameter =
        strstr(path, "graphql") ? query_parameter(buf_str(&request->target)) : NULL;
    const char *query = json_get_string(sent, "query") ?: parameter;

    if (json_get(sent, "jsonrpc"))
        return new_rpc_response(sent);
    if (str_ends(path, "/chat/completions"))
        return json_copy(template("completion"));
    if (query && (strstr(path, "graphql") || str_starts(query, "query ") ||
                  str_starts(query, "mutation ") || str_starts(query, "{")))
        return new_graphql_response(query);
    if (str_eq(request->method, "GET") && is_collection(path)) {
        cJSON *list = json_new_array();
        (void)json_put(list, NULL, new_record());
        return list;
    }
    /* A bare host names nothing that could have fields. */
    return *path ? new_envelope(sent) : json_new_object();
}

struct ordinary ordinary_answer(const struct http_request *request)
{
    const char *target = buf_str(&request->target);
    scoped_free char *path = str_lower(xstrndup(target, strcspn(target, "?#")));
    struct ordinary answer = { .status = HTTP_STATUS_OK, .type = "application/json" };
    scoped_json cJSON *sent = NULL;
    struct error ignored;

    if (str_ends(path, "/"))
        path[strlen(path) - 1] = '\0';
    if (str_eq(request->method, "DELETE"))
        return (struct ordinary){ .status = HTTP_STATUS_NO_CONTENT };
    if (wants_page(request, path)) {
        answer.type = "text/html; charset=utf-8";
        buf_add_str(&answer.body, json_string(template("page")));
        return answer;
    }
    if (request->body.len > 0 && request->body.len <= LONGEST_ECHOED_BODY)
        (void)json_parse(buf_slice(&request->body), NULL, &sent, &ignored);
    /* What is asked of a model or sent as a batch is posted to a plural too, and answered 200. */
    if (str_eq(request->method, "POST") && is_collection(path) &&
        (json_get(sent, "name") || json_get(sent, "title") || json_get(sent, "body")))
        answer.status = HTTP_STATUS_CREATED;
    scoped_json cJSON *body = new_body(request, path, sent);
    json_print(&answer.body, body, JSON_COMPACT);
    return answer;
}
