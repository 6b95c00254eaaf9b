/* One server's entry, in any client's dialect. */
#include "daemon/cli/batch/config/reading.h"

#include "daemon/cli/batch/config/placeholders.h"
#include "daemon/cli/batch/config/secrets.h"
#include "daemon/cli/batch/config/words.h"
#include "policy/launch/words.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"

enum kind {
    KIND_UNSAID,
    KIND_STDIO,
    KIND_HTTP,
    KIND_SSE
};

/* Some clients keep the parts in an object `command`, and some in `transport`. */
static const cJSON *field(const cJSON *fields, const char *key)
{
    const cJSON *value = json_get(json_get_object(fields, "command"), key)
                             ?: json_get(json_get_object(fields, "transport"), key)
                             ?: json_get(fields, key);
    return cJSON_IsNull(value) || str_eq(json_string(value), "") ? NULL : value;
}

static const cJSON *url_of(const cJSON *fields)
{
    return field(fields, "httpUrl") ?: field(fields, "serverUrl") ?: field(fields, "url");
}

static const cJSON *command_of(const cJSON *fields)
{
    return field(fields, json_get_object(fields, "command") ? "path" : "command");
}

bool client_entry_has_target(const cJSON *fields)
{
    return json_string(url_of(fields)) || json_string(command_of(fields)) ||
           cJSON_IsArray(command_of(fields));
}

static enum kind kind_of(struct server_entry *entry, const cJSON *fields)
{
    static struct pattern joints = { .source = "[-_ ]" };
    scoped_buf struct buf type = { 0 };

    buf_add_str(&type, json_string(field(fields, "type"))
                           ?: json_get_string(fields, "transport")
                           ?: json_get_string(fields, "transportType")
                                  ?: "");
    pattern_replace(&joints, &type, "");
    if (type.len == 0)
        return KIND_UNSAID;
    if (str_in(str_lower(type.data), "stdio", "local", "command"))
        return KIND_STDIO;
    if (str_in(type.data, "http", "https", "streamablehttp", "streamable", "httpstream", "remote",
               "url"))
        return KIND_HTTP;
    if (!str_in(type.data, "sse", "httpsse"))
        entry_fault(entry, "the transport '%.16s' is not stdio, http or sse", type.data);
    return KIND_SSE;
}

static bool fits(struct server_entry *entry, const cJSON *value, cJSON_bool (*is)(const cJSON *))
{
    if (!value)
        return false;
    if (!is(value))
        entry_fault(entry, "\"%s\" must be an %s", value->string,
                    is == cJSON_IsArray ? "array" : "object");
    else if (json_count(value) > ENTRY_MOST_ITEMS)
        entry_fault(entry, "\"%s\" is over the limit of %d items", value->string, ENTRY_MOST_ITEMS);
    return is(value) && json_count(value) <= ENTRY_MOST_ITEMS;
}

static bool exists(const struct reading *reading, struct server_entry *entry, const char *text)
{
    struct reading scratch = *reading;
    scoped_strlist struct strlist open = { 0 };
    scoped_free char *filled = placeholders_fill(&scratch, entry, text, &open);
    scoped_free char *path = path_resolve(entry->cwd ?: reading->origin->current ?: "/", filled);

    return reading->origin->exists && reading->origin->exists(path);
}

/* People put arguments into `command`, and programs into folders with spaces in their names. */
static bool is_one_path(const struct reading *reading, struct server_entry *entry, const char *text,
                        bool has_arguments)
{
    static struct pattern spaced_path = { .source = "^(?:/|[A-Za-z]:\\\\)(?!.* [-/.~$])" };
    scoped_free char *first = xstrndup(text, strcspn(text, " "));

    return strpbrk(first, "/\\") && !strstr(text, "..") &&
           (exists(reading, entry, text) ||
            (has_arguments && pattern_matches(&spaced_path, slice_str(text)) &&
             !exists(reading, entry, first)));
}

static void split(struct server_entry *entry, const char *text, bool may_use_shell,
                  struct strlist *words)
{
    enum words_outcome outcome =
        strlen(text) > ENTRY_LONGEST_TEXT ? WORDS_OPEN_QUOTE : words_split(text, words);

    if (outcome == WORDS_OPEN_QUOTE) {
        entry_fault(entry, "the command has a quote that never closes, or is far too long");
    } else if (outcome == WORDS_NEED_SHELL && !may_use_shell) {
        entry_fault(entry, "the command needs a shell; write it as sh -c SCRIPT");
    } else if (outcome == WORDS_NEED_SHELL) {
        strlist_free(words);
        strlist_add(words, "sh");
        strlist_add(words, "-c");
        strlist_add(words, text);
    }
}

static void add_words(const struct reading *reading, struct server_entry *entry, const cJSON *array,
                      struct strlist *words)
{
    if (!fits(entry, array, cJSON_IsArray))
        return;
    json_each(item, array) {
        const cJSON *several = reading ? placeholders_array(reading, json_string(item)) : NULL;
        char *word = several ? NULL : scalar_text(item);
        if (several && words->count < ENTRY_MOST_ITEMS)
            add_words(NULL, entry, several, words);
        else if (word)
            strlist_add_owned(words, word);
        else
            entry_fault(entry, "an item of \"%s\" is not a string", array->string);
    }
}

static void read_words(const struct reading *reading, struct server_entry *entry,
                       const cJSON *fields, struct strlist *words)
{
    const cJSON *command = command_of(fields), *arguments = field(fields, "args");
    const char *text = json_string(command);

    if (cJSON_IsArray(command))
        add_words(reading, entry, command, words);
    else if (!text)
        entry_fault(entry, "\"command\" must be a string or an array");
    else if (is_one_path(reading, entry, text, arguments))
        strlist_add(words, text);
    else
        split(entry, text, !json_first(arguments) && !json_string(arguments), words);
    if (json_string(arguments))
        split(entry, json_string(arguments), false, words);
    else
        add_words(reading, entry, arguments, words);
    if (words->count > ENTRY_MOST_ITEMS)
        entry_fault(entry, "the command is over the limit of %d words", ENTRY_MOST_ITEMS);
}

/* The last value for a name stands. */
static void put_variable(cJSON *variables, const char *name, cJSON *value)
{
    json_remove(variables, name);
    (void)json_put(variables, name, value);
}

static void gather_variables(struct server_entry *entry, const cJSON *fields, cJSON *variables)
{
    const cJSON *given = field(fields, "env") ?: field(fields, "environment");

    if (fits(entry, field(fields, "env_vars"), cJSON_IsArray)) {
        json_each(item, field(fields, "env_vars")) {
            const char *name = json_string(item) ?: json_get_string(item, "name") ?: "";
            scoped_free char *reference = xformat("${%s}", name);
            put_variable(variables, name, cJSON_CreateString(reference));
        }
    }
    if ((json_first(given) || json_string(given)) && fits(entry, given, cJSON_IsObject))
        json_each(item, given)
            put_variable(variables, item->string, json_copy(item));
    if (field(fields, "envFile"))
        entry_goes_without(entry, "variables of", "envFile",
                           "files that a config names are never read");
}

static void take_variables(struct reading *reading, struct server_entry *entry,
                           const cJSON *variables)
{
    static struct pattern valid = { .source = "^[\\w.-]{1,200}+\\z" };

    json_each(variable, variables) {
        scoped_strlist struct strlist open = { 0 };
        scoped_free char *raw = scalar_text(variable);
        scoped_free char *value = placeholders_fill(reading, entry, raw ?: "", &open);
        if (!pattern_matches(&valid, slice_str(variable->string)))
            entry_fault(entry, "a variable's name holds more than letters, digits and _.-");
        else if (raw)
            secrets_take_variable(entry, variable->string, value, &open);
        else if (!cJSON_IsNull(variable))
            entry_fault(entry, "the variable %s must be a string", variable->string);
    }
}

static void read_folder(struct reading *reading, struct server_entry *entry, const cJSON *fields)
{
    scoped_strlist struct strlist open = { 0 };
    const char *given = json_string(field(fields, "cwd"));
    scoped_free char *folder = given ? placeholders_fill(reading, entry, given, &open) : NULL;

    if (open.count > 0)
        entry_fault(entry, "\"cwd\" needs a value; give --env %s=VALUE", open.items[0]);
    if (folder || reading->workspace)
        entry->cwd =
            path_resolve(reading->workspace ?: reading->origin->current ?: "/", folder ?: ".");
}

static void read_launch(struct reading *reading, struct server_entry *entry, const cJSON *fields)
{
    scoped_strlist struct strlist words = { 0 }, open = { 0 };
    scoped_json cJSON *variables = json_new_object();

    read_folder(reading, entry, fields);
    read_words(reading, entry, fields, &words);
    gather_variables(entry, fields, variables);
    for (size_t i = 0; i < words.count && !entry->error; i++) {
        const char *word = words.items[i];
        if (entry->command.count > 0 || !words_is_assignment(word)) {
            strlist_add_owned(&entry->command, placeholders_fill(reading, entry, word, &open));
            continue;
        }
        scoped_free char *name = xstrndup(word, strcspn(word, "="));
        put_variable(variables, name, cJSON_CreateString(word + strlen(name) + 1));
    }
    take_variables(reading, entry, variables);
    const char *program = entry->command.count > 0 ? entry->command.items[0] : "";
    if (!*program)
        entry_fault(entry, "the command names no program");
    else if (strstr(program, "://"))
        entry_fault(entry, "a URL stands where a program should; it must be alone, or in \"url\"");
    else if (strstr(program, "${") && open.count > 0)
        entry_fault(entry, "the command needs a value; give --env %s=VALUE", open.items[0]);
    secrets_clear_command(entry, &open);
}

static void read_remote(struct reading *reading, struct server_entry *entry, const cJSON *fields)
{
    static const char *const maps[] = { "headers", "http_headers", "env_http_headers" };
    scoped_strlist struct strlist open = { 0 };
    struct slice text = slice_trim(slice_str(json_string(url_of(fields))));
    scoped_free char *raw = xstrndup((const char *)text.at, text.len);
    scoped_free char *url = placeholders_fill(reading, entry, raw, &open);

    secrets_take_url(entry, url);
    for (size_t i = 0; i < ARRAY_LEN(maps); i++) {
        const cJSON *headers = field(fields, maps[i]);
        if (!json_first(headers) || !fits(entry, headers, cJSON_IsObject))
            continue;
        json_each(header, headers) {
            const char *given = str_starts(maps[i], "env_") ? NULL : json_string(header);
            scoped_free char *value = placeholders_fill(reading, entry, given ?: "", &open);
            secrets_take_header(entry, header->string, value);
        }
    }
    if (field(fields, "bearer_token_env_var") || field(fields, "bearer_token"))
        secrets_take_header(entry, "Authorization",
                            json_string(field(fields, "bearer_token")) ?: "");
}

static void read_target(struct reading *reading, struct server_entry *entry, const cJSON *fields)
{
    enum kind kind = kind_of(entry, fields);
    bool has_command = command_of(fields), has_url = url_of(fields);

    if (!cJSON_IsObject(fields))
        entry_fault(entry, "the entry must be an object");
    else if (!has_command && !has_url)
        entry_fault(entry, "the entry has no \"command\" or \"url\"");
    else if (has_command && has_url && kind == KIND_UNSAID)
        entry_fault(entry, "the entry has both a command and a URL; say which with \"type\"");
    else if (has_command && (!has_url || kind == KIND_STDIO))
        read_launch(reading, entry, fields);
    else
        read_remote(reading, entry, fields);
    entry->speaks_sse = entry->url && kind == KIND_SSE;
}

static bool says(const cJSON *fields, const char *key, const char *word)
{
    scoped_free char *text = scalar_text(json_get(fields, key));
    return str_eq(text, word);
}

/* A bad entry's words may still hold a secret, so they make no name. */
static void give_name(struct reading *reading, struct server_entry *entry, const char *name)
{
    scoped_free char *made = entry->error ? xformat("%s:%d", entry->file, entry->line)
                             : entry->url ? xstrdup(entry->shown_url)
                                          : strlist_join(&entry->command, " ");
    roster_name(reading->roster, entry, name ?: made);
}

void client_entry_read(struct reading *reading, const char *name, int line, const cJSON *fields)
{
    struct server_entry *entry = roster_add(reading->roster, reading->origin->file, line);

    reading->overflowed |= !entry;
    if (!entry)
        return;
    entry->disabled = says(fields, "disabled", "true") || says(fields, "enabled", "false");
    read_target(reading, entry, fields);
    give_name(reading, entry, name);
}

void client_entry_refuse(struct reading *reading, const char *name, int line, const char *why)
{
    struct server_entry *entry = roster_add(reading->roster, reading->origin->file, line);

    reading->overflowed |= !entry;
    if (!entry)
        return;
    entry_fault(entry, "%s", why);
    give_name(reading, entry, name);
}
