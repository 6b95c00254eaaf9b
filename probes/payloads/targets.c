#include "probes/payloads/targets.h"

#include "proto/base/alloc.h"
#include "proto/base/utf8.h"
#include "proto/tools/name.h"

#define MOST_TARGETS 64
#define PATH_BYTES 200
#define WORK_PER_TOOL 4000000

static void shape_of_item(struct targets *targets, const struct shape *outer, const char *name,
                          size_t index, struct shape *ret)
{
    struct schema_reader *reader = &targets->reader;

    if (name)
        shape_add_member(reader, ret, outer, name);
    else
        shape_each(part, outer)
            shape_add(reader, ret, schema_for_item(reader, part, index));
}

/* Of several alternatives, the first that the value satisfies describes it. */
static void add_chosen_branches(struct targets *targets, const cJSON *value, struct shape *shape)
{
    for (size_t i = 0; i < shape->count; i++) {
        const cJSON *part = shape->parts[i];
        json_each(branch, json_get_array(part, "anyOf") ?: json_get_array(part, "oneOf")) {
            if (schema_accepts(&targets->reader, branch, value)) {
                shape_add(&targets->reader, shape, branch);
                break;
            }
        }
    }
}

static void walk(struct targets *targets, const cJSON *value, struct shape *shape, const char *path,
                 const char *name)
{
    size_t index = 0;

    add_chosen_branches(targets, value, shape);
    if (shape_get(shape, "enum") || shape_get(shape, "const"))
        return;
    if (json_string(value) && targets->count == MOST_TARGETS)
        targets->cut = true;
    else if (json_string(value))
        *array_push(targets->items, targets->count) =
            (struct target){ value, xstrdup(path), name_words(name), *shape };
    json_each(item, value) {
        const char *key = cJSON_IsObject(value) ? item->string : NULL;
        scoped_free char *inner =
            key ? xformat("%s%s%s", path, *path ? "." : "", key) : xformat("%s[%zu]", path, index);
        scoped_free struct shape *inner_shape = xcalloc(1, sizeof *inner_shape);

        inner[utf8_head(slice_str(inner), PATH_BYTES).len] = '\0';
        shape_of_item(targets, shape, key, index++, inner_shape);
        walk(targets, item, inner_shape, inner, key ?: name);
    }
}

void targets_find(struct targets *targets, const cJSON *schema, const cJSON *arguments)
{
    struct shape shape = { 0 };

    *targets = (struct targets){ .reader = { .root = schema, .work = { WORK_PER_TOOL } } };
    shape_add(&targets->reader, &shape, schema);
    walk(targets, arguments, &shape, "", "");
}

void targets_free(struct targets *targets)
{
    for (size_t i = 0; i < targets->count; i++) {
        free(targets->items[i].path);
        free(targets->items[i].words);
    }
    free(targets->items);
    schema_reader_free(&targets->reader);
}

#define has_word(target, ...) has_word_of((target), (const char *const[]){ __VA_ARGS__, NULL })
static bool has_word_of(const struct target *target, const char *const *words)
{
    struct slice rest = slice_str(target->words), word;

    while (slice_split(&rest, ' ', &word)) {
        scoped_free char *text = xstrndup((const char *)word.at, word.len);
        if (str_in_list(text, words))
            return true;
    }
    return false;
}

bool target_is(const struct target *target, const char *what)
{
    const char *value = json_string(target->value);

    if (str_eq(what, "folder"))
        return has_word(target, "dir", "directory", "folder", "cwd", "root");
    if (str_eq(what, "path"))
        return value[0] == '/' || target_is(target, "folder") ||
               has_word(target, "path", "paths", "file", "files", "filename", "filepath");
    if (str_eq(what, "url"))
        return strstr(value, "://") || has_word(target, "url", "urls", "uri", "link", "href",
                                                "endpoint", "webhook", "callback", "src");
    if (str_eq(what, "host"))
        return has_word(target, "host", "hostname", "domain", "server");
    return str_eq(what, "command") && has_word(target, "command", "commands", "cmd", "script");
}

bool target_accepts(struct targets *targets, const struct target *target, const char *text)
{
    const char *format = json_string(shape_get(&target->shape, "format"));
    scoped_json cJSON *holder = json_new_array();

    if (str_in(format, "uri", "url", "iri") && !strstr(text, "://"))
        return false;
    if (str_in(format, "date", "date-time", "time", "duration", "email", "uuid", "hostname", "ipv4",
               "ipv6"))
        return false;
    json_put_string(holder, NULL, text);
    return shape_accepts(&targets->reader, &target->shape, json_first(holder));
}

/* The targets are in the order of this walk, so only the next one can match. */
static void fill(const struct targets *targets, const cJSON *from, cJSON *to, char *const *texts,
                 size_t *next)
{
    json_each(item, from) {
        const char *key = cJSON_IsObject(from) ? item->string : NULL;
        bool is_target = *next < targets->count && targets->items[*next].value == item;
        const char *text = is_target ? texts[(*next)++] : NULL;

        if (text)
            json_put_string(to, key, text);
        else if (cJSON_IsObject(item))
            fill(targets, item, json_put_object(to, key), texts, next);
        else if (cJSON_IsArray(item))
            fill(targets, item, json_put_array(to, key), texts, next);
        else
            (void)json_put(to, key, json_copy(item));
    }
}

cJSON *targets_fill(const struct targets *targets, const cJSON *arguments, char *const *texts)
{
    cJSON *filled = json_new_object();
    size_t next = 0;

    fill(targets, arguments, filled, texts, &next);
    return filled;
}
