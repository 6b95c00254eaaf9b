#include "daemon/cli/batch/config/placeholders.h"

#include "daemon/cli/plan/text.h"
#include "policy/launch/literals.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"
#include "proto/base/variables.h"
#include "proto/tools/name.h"

#define LONGEST_NAME 80

/* Each text is searched for secrets, which takes time even if it is short. */
#define COST_OF_A_TEXT 256

char *scalar_text(const cJSON *value)
{
    if (json_string(value))
        return xstrdup(json_string(value));
    return cJSON_IsNumber(value) || cJSON_IsBool(value) ? json_text(value, JSON_COMPACT) : NULL;
}

char *placeholders_name(const char *text)
{
    scoped_free char *words = name_words(text);

    return variable_name(xstrndup(*words ? words : "value", LONGEST_NAME));
}

static void learn(struct reading *reading, const char *prefix, const char *id, const cJSON *input)
{
    if (!id || json_get_bool(input, "password") || json_get_bool(input, "sensitive"))
        return;
    scoped_free char *key = xformat("%s%s", prefix, id);
    strmap_entry(&reading->defaults, key)->value = (void *)json_get(input, "default");
}

void placeholders_learn_inputs(struct reading *reading, const cJSON *inputs)
{
    json_each(input, inputs)
        learn(reading, "input:", json_get_string(input, "id"), input);
}

void placeholders_learn_user_config(struct reading *reading, const cJSON *options)
{
    json_each(option, options)
        learn(reading, "user_config.", option->string, option);
}

const cJSON *placeholders_array(const struct reading *reading, const char *text)
{
    if (!str_starts(text, "${") || !str_ends(text, "}"))
        return NULL;
    scoped_free char *key = xstrndup(text + 2, strlen(text) - 3);
    const cJSON *value = strmap_get(&reading->defaults, key);
    return cJSON_IsArray(value) ? value : NULL;
}

static char *known_place(const struct reading *reading, const char *name)
{
    static const char *const in_home[][2] = {
        { "HOME", "" },
        { "userHome", "" },
        { "USERPROFILE", "" },
        { "DESKTOP", "/Desktop" },
        { "DOCUMENTS", "/Documents" },
        { "DOWNLOADS", "/Downloads" },
    };
    const struct config_origin *origin = reading->origin;
    const char *workspace = reading->workspace ?: origin->current ?: ".";

    for (size_t i = 0; origin->home && i < ARRAY_LEN(in_home); i++)
        if (str_eq(name, in_home[i][0]))
            return xformat("%s%s", origin->home, in_home[i][1]);
    if (str_in(name, "workspaceFolder", "workspaceRoot", "cwd", "PWD", "CLAUDE_PROJECT_DIR"))
        return xstrdup(workspace);
    if (str_eq(name, "workspaceFolderBasename"))
        return xstrdup(path_name(workspace));
    if (str_in(name, "__dirname", "extensionPath", "CLAUDE_PLUGIN_ROOT"))
        return xstrdup(origin->folder ?: ".");
    return str_in(name, "/", "pathSeparator") ? xstrdup("/") : NULL;
}

struct filling {
    struct reading *reading;
    struct strlist *open;
    struct buf out;
};

static void fill_text(struct filling *filling, const char *text, int depth);

static void fill_one(struct filling *filling, const char *body, int depth)
{
    const struct config_origin *origin = filling->reading->origin;
    const char *start = str_starts(body, "env:") && body[4] != '-' ? body + 4 : body;
    const char *fallback = strstr(start, ":-");
    scoped_free char *id = xstrndup(start, fallback ? (size_t)(fallback - start) : strlen(start));
    bool is_variable = !strpbrk(id, ":.-");
    scoped_free char *name = is_variable ? xstrdup(id) : placeholders_name(id);
    scoped_free char *place = known_place(filling->reading, id);
    scoped_free char *own = scalar_text(strmap_get(&filling->reading->defaults, id));
    const char *value = place ?: origin->given ? environment_get(origin->given, name) : NULL;

    if (!value && is_variable && origin->paths && !literals_name_is_secret(name))
        value = environment_get(origin->paths, name);
    if (value) {
        buf_add_str(&filling->out, value);
    } else if ((fallback || own) && depth < 2) {
        fill_text(filling, fallback ? fallback + 2 : own, depth + 1);
    } else {
        buf_printf(&filling->out, "${%s}", name);
        if (filling->open->count < ENTRY_MOST_ITEMS)
            strlist_add_once(filling->open, name);
    }
}

static bool has_room(const struct filling *filling)
{
    return filling->out.len <= ENTRY_LONGEST_TEXT &&
           filling->reading->expanded_bytes <= 4 * CONFIG_MAX_BYTES;
}

static void fill_text(struct filling *filling, const char *text, int depth)
{
    static struct pattern placeholder = {
        .source = "\\$\\{(?:/|[A-Za-z_][\\w.-]{0,80}+(?::(?:[^{}$]++|\\$\\{[^{}]++\\}|\\$)*+)?)"
                  "\\}|\\{(?:env|file):[^{}]++\\}|\\$[A-Z_][A-Z0-9_]{0,80}+\\b"
    };
    struct slice all = slice_str(text), match;
    const char *home = filling->reading->origin->home;
    size_t done = 0, option = *text == '-' ? strcspn(text, "=") : all.len;
    size_t value = option < all.len ? option + 1 : 0;

    filling->reading->expanded_bytes += all.len + COST_OF_A_TEXT;
    if (home && (str_eq(text + value, "~") || str_starts(text + value, "~/"))) {
        buf_printf(&filling->out, "%.*s%s", (int)value, text, home);
        done = value + 1;
    }
    for (size_t end = done; has_room(filling) && pattern_next(&placeholder, all, &end, &match);) {
        bool braced = match.at[match.len - 1] == '}';
        size_t lead = slice_starts(match, "${") ? 2 : 1;
        if (!braced && !filling->reading->bare_variables && match.len < all.len)
            continue;
        scoped_free char *body = xstrndup((const char *)match.at + lead, match.len - lead - braced);
        buf_add(&filling->out, text + done, end - match.len - done);
        size_t before = filling->out.len;
        fill_one(filling, body, depth);
        filling->reading->expanded_bytes += filling->out.len - before;
        done = end;
    }
    buf_add_str(&filling->out, text + done);
}

char *placeholders_fill(struct reading *reading, struct server_entry *entry, const char *text,
                        struct strlist *open)
{
    struct filling filling = { reading, open };

    if (has_room(&filling))
        fill_text(&filling, text, 0);
    if (!has_room(&filling)) {
        if (filling.out.len > ENTRY_LONGEST_TEXT)
            entry_fault(entry, "a value is over the limit of %zu bytes", ENTRY_LONGEST_TEXT);
        entry_fault(entry, "the file has too many arguments and variables; split it");
        buf_truncate(&filling.out, 0);
    }
    if (strstr(buf_str(&filling.out), "\xEF\xBF\xBD"))
        entry_fault(entry, "a value holds NUL or broken Unicode; save the file as UTF-8");
    return buf_take(&filling.out);
}
