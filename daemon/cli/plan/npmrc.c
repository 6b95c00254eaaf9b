#include "daemon/cli/plan/npmrc.h"

#include <strings.h>

#include "daemon/cli/plan/text.h"
#include "proto/base/alloc.h"
#include "proto/base/base64.h"

#define VARIABLE_PREFIX "npm_config_"

/* Every leading part of a registry's URL is looked up, up to this length. */
#define LONGEST_PLACE 512

void npmrc_free(struct npmrc *npmrc)
{
    strmap_free_values(&npmrc->values, free);
}

void npmrc_set(struct npmrc *npmrc, const char *key, const char *value)
{
    struct strmap_entry *entry = strmap_entry(&npmrc->values, key);
    char *copy = xstrdup(value);
    free(entry->value);
    entry->value = copy;
}

const char *npmrc_get(const struct npmrc *npmrc, const char *key)
{
    const char *value = strmap_get(&npmrc->values, key);
    return str_in(value, "", "null", "undefined") ? NULL : value;
}

/* Quotes protect a value. Without them, ';' and '#' start a comment unless escaped. */
static char *unquote(struct slice text)
{
    text = slice_trim(text);
    if (text.len >= 2 && text.at[0] == text.at[text.len - 1] && strchr("\"'", text.at[0])) {
        scoped_json cJSON *json = NULL;
        struct error err;
        if (json_parse(text, NULL, &json, &err) == 0 && json_string(json))
            return xstrdup(json_string(json));
        return slice_copy(slice_of(text.at + 1, text.len - 2));
    }
    scoped_buf struct buf plain = { 0 };
    size_t i = 0;
    for (; i < text.len && text.at[i] != ';' && text.at[i] != '#'; i++) {
        i += text.at[i] == '\\' && i + 1 < text.len && strchr("\\;#", text.at[i + 1]);
        buf_add_char(&plain, (char)text.at[i]);
    }
    /* What stood before a comment may be quoted. */
    return i < text.len ? unquote(slice_head(text, i)) : slice_copy(buf_slice(&plain));
}

/* As in npm, ${NAME} stays as it is if NAME is unset, and ${NAME?} becomes empty. */
static char *expand(const char *text)
{
    struct buf out = { 0 };
    for (const char *c = text; *c; c++) {
        const char *end = str_starts(c, "${") ? strpbrk(c + 2, "${}") : NULL;
        end = end && *end == '}' ? end : NULL;
        bool optional = end && end[-1] == '?';
        scoped_free char *name = end ? xstrndup(c + 2, (size_t)(end - c) - 2 - optional) : NULL;
        if (name && (getenv(name) || optional)) {
            buf_add_str(&out, getenv(name) ? getenv(name) : "");
            c = end;
        } else {
            c += str_starts(c, "\\${");
            buf_add_char(&out, *c);
        }
    }
    return buf_take(&out);
}

static char *decode(struct slice text)
{
    scoped_free char *plain = unquote(text);
    return expand(plain);
}

static void free_list(void *list)
{
    strlist_free(list);
    free(list);
}

/* Items are joined once the file is read, since joining them one by one takes quadratic time. */
static void add_line(struct slice line, struct strmap *lists)
{
    bool has_value = slice_contains(line, "=");
    struct slice name;
    if (!slice_split(&line, '=', &name))
        return;
    scoped_free char *key = decode(name);
    scoped_free char *value = has_value ? decode(line) : xstrdup("true");
    bool is_item = str_ends(key, "[]");
    key[strlen(key) - (is_item ? 2 : 0)] = '\0';
    struct strmap_entry *entry = strmap_entry(lists, key);
    if (!entry->value)
        entry->value = xcalloc(1, sizeof(struct strlist));
    if (!is_item)
        strlist_free(entry->value);
    strlist_add(entry->value, value);
}

int npmrc_add_file(struct npmrc *npmrc, struct slice text, struct error *err)
{
    if (memchr(text.at, '\0', text.len))
        return failure(err, EILSEQ, "it is not UTF-8 text, which npm needs (is it UTF-16?)");
    if (slice_starts(text, "\xEF\xBB\xBF"))
        (void)slice_skip(&text, 3);
    scoped_free char *whole = slice_copy(text);
    scoped_strlist struct strlist lines = { 0 };
    struct strmap lists = { 0 };
    split_words(whole, "\r\n", &lines);
    strlist_each(raw, &lines) {
        struct slice line = slice_trim(slice_str(raw));
        /* Whatever follows a section's heading is in some section, and no setting. */
        if (slice_starts(line, "["))
            break;
        if (!slice_starts(line, ";") && !slice_starts(line, "#"))
            add_line(line, &lists);
    }
    strmap_each(entry, &lists) {
        scoped_free char *joined = strlist_join(entry->value, "\n");
        npmrc_set(npmrc, entry->key, joined);
    }
    strmap_free_values(&lists, free_list);
    return 0;
}

void npmrc_add_environment(struct npmrc *npmrc, char *const *environment)
{
    for (; *environment; environment++) {
        const char *value = strchr(*environment, '=');
        if (strncasecmp(*environment, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) != 0 || !value ||
            !value[1])
            continue;
        const char *name = *environment + strlen(VARIABLE_PREFIX);
        scoped_free char *key = xstrndup(name, (size_t)(value - name));
        if (*key && !str_starts(key, "//"))
            for (char *c = str_lower(key) + 1; (c = strchr(c, '_'));)
                *c = '-';
        scoped_free char *expanded = expand(value + 1);
        npmrc_set(npmrc, key, expanded);
    }
}

static const char *get_at(const struct npmrc *npmrc, const char *place, const char *name)
{
    scoped_free char *key = xformat("%s:%s", place, name);
    return npmrc_get(npmrc, key);
}

static char *authorization_at(const struct npmrc *npmrc, const char *place)
{
    const char *token = get_at(npmrc, place, "_authToken"), *pair = get_at(npmrc, place, "_auth");
    if (token || pair)
        return xformat("%s %s", token ? "Bearer" : "Basic", token ? token : pair);
    const char *user = get_at(npmrc, place, "username");
    const char *password = get_at(npmrc, place, "_password");
    if (!user || !password)
        return NULL;
    scoped_buf struct buf credentials = { 0 };
    buf_printf(&credentials, "%s:", user);
    return base64_decode(&credentials, slice_str(password))
               ? basic_authorization(buf_slice(&credentials))
               : NULL;
}

/* Credentials are filed under "//host/path/". The longest path that leads to the registry wins. */
static char *authorization_for(const struct npmrc *npmrc, const char *url)
{
    scoped_free char *place = xstrdup(strstr(url, "//"));
    char *header = NULL;
    for (size_t len = strlen(place); len > 2 && !header;) {
        place[len] = '\0';
        if (len <= LONGEST_PLACE)
            header = authorization_at(npmrc, place);
        const char *slash = memrchr(place, '/', len);
        len = (size_t)(slash - place) + (slash[1] != '\0');
    }
    return header;
}

static void add_registry(const struct npmrc *npmrc, struct job_upstream *upstream, char *scope,
                         const char *url)
{
    struct job_registry *registry = array_push(upstream->registries, upstream->registry_count);
    registry->scope = scope;
    const char *start = strstr(url, "://");
    if (!start) {
        registry->url = xstrdup(url);
        return;
    }
    start += 3;
    const char *path = start + strcspn(start, "/");
    const char *at = memrchr(start, '@', (size_t)(path - start)), *host = at ? at + 1 : start;
    scoped_free char *origin =
        str_lower(xformat("%.*s%.*s", (int)(start - url), url, (int)(path - host), host));
    if (str_ends(origin, str_starts(origin, "https") ? ":443" : ":80"))
        *strrchr(origin, ':') = '\0';
    registry->url = xformat("%s%s%s", origin, path, str_ends(path, "/") ? "" : "/");
    registry->authorization = authorization_for(npmrc, registry->url);
    if (at && !registry->authorization) {
        scoped_free char *credentials = percent_decoded(slice_of(start, (size_t)(at - start)));
        registry->authorization = basic_authorization(slice_str(credentials));
    }
}

void npmrc_registries(const struct npmrc *npmrc, struct job_upstream *upstream)
{
    if (npmrc_get(npmrc, "registry"))
        add_registry(npmrc, upstream, NULL, npmrc_get(npmrc, "registry"));
    strmap_each(entry, &npmrc->values)
        if (entry->key[0] == '@' && str_ends(entry->key, ":registry") &&
            npmrc_get(npmrc, entry->key))
            add_registry(npmrc, upstream, xstrndup(entry->key, strcspn(entry->key, ":")),
                         entry->value);
}
