/* A registry's server.json and a bundle's manifest.json, each turned into a client's entries. */
#include "daemon/cli/batch/config/reading.h"

#include "daemon/cli/batch/config/lines.h"
#include "daemon/cli/batch/config/placeholders.h"
#include "proto/base/alloc.h"

/* Early manifests are in snake case. */
static const cJSON *member(const cJSON *object, const char *key, const char *early)
{
    return json_get(object, key) ?: json_get(object, early);
}

static bool is_set(const cJSON *input, const char *key, const char *early)
{
    return cJSON_IsTrue(member(input, key, early));
}

static void add_placeholder(struct buf *out, const char *label, const cJSON *input)
{
    scoped_free char *name = placeholders_name(label);

    buf_printf(out, "${input:%s%s}", name,
               is_set(input, "isSecret", "is_secret") && !str_ends(name, "KEY") &&
                       !str_ends(name, "TOKEN")
                   ? "_SECRET"
                   : "");
}

static char *preset_of(const cJSON *input)
{
    return scalar_text(json_get(input, "value") ?: json_get(input, "default"))
               ?: is_set(input, "isRequired", "is_required")
                  ? scalar_text(json_first(json_get_array(input, "choices")))
                  : NULL;
}

/* {name} comes from `variables`, and otherwise stays. */
static char *with_variables(const char *text, const cJSON *variables)
{
    struct buf out = { 0 };

    if (json_count(variables) > ENTRY_MOST_ITEMS)
        variables = NULL;
    while (*text && out.len <= ENTRY_LONGEST_TEXT) {
        size_t len = *text == '{' ? strcspn(text + 1, "{}") : 0;
        scoped_free char *name = len && text[len + 1] == '}' ? xstrndup(text + 1, len) : NULL;
        const cJSON *variable = name ? json_get(variables, name) : NULL;
        scoped_free char *preset = preset_of(variable);
        if (preset)
            buf_add_str(&out, preset);
        else if (variable)
            add_placeholder(&out, name, variable);
        else
            buf_add_char(&out, *text);
        text += variable ? len + 2 : 1;
    }
    return buf_take(&out);
}

/* NULL for an optional input that has no value and is no secret. */
static char *value_of(const cJSON *input, const char *label)
{
    scoped_free char *preset = preset_of(input);
    struct buf out = { 0 };

    if (preset)
        return with_variables(preset, json_get_object(input, "variables"));
    if (!is_set(input, "isRequired", "is_required") && !is_set(input, "isSecret", "is_secret"))
        return NULL;
    add_placeholder(&out, label, input);
    return buf_take(&out);
}

static void add_arguments(cJSON *command, const cJSON *arguments)
{
    json_each(argument, arguments) {
        const char *name = json_get_string(argument, "name");
        const char *hint = json_string(member(argument, "valueHint", "value_hint"));
        scoped_free char *value = value_of(argument, name ?: hint);
        bool named = name && !str_eq(json_get_string(argument, "type"), "positional");
        /* One that describes no value at all is a flag. */
        bool is_flag = named && !json_get(argument, "value") && !json_get(argument, "default") &&
                       !hint && !is_set(argument, "isSecret", "is_secret") &&
                       (str_eq(json_get_string(argument, "format"), "boolean") ||
                        str_in(name, "-y", "--yes", "-i", "--rm"));
        if (named && value)
            json_put_string(command, NULL, name);
        if (value && !is_flag)
            json_put_string(command, NULL, value);
    }
}

static void put_named(cJSON *map, const cJSON *inputs)
{
    json_each(input, inputs) {
        const char *name = json_get_string(input, "name") ?: "";
        scoped_free char *value = value_of(input, name);
        scoped_free char *reference = xformat("${%s}", name);
        if (value)
            json_put_string(map, name,
                            json_get(input, "value") || json_get(input, "default") ||
                                    json_get(input, "choices")
                                ? value
                                : reference);
    }
}

static const struct runner_for {
    const char *registry, *words[5], *before_version;
} runners[] = {
    { "npm", { "npx", "-y" }, "@" },
    { "pypi", { "uvx" }, "==" },
    { "oci", { "docker", "run", "-i", "--rm" }, ":" },
    { "docker", { "docker", "run", "-i", "--rm" }, ":" },
    { "nuget", { "dnx", "--yes" }, "@" },
};

static void put_command(cJSON *command, const struct runner_for *runner, const char *identifier,
                        const cJSON *package)
{
    const char *version = json_get_string(package, "version");
    bool has_version = !version || !*version || strchr(identifier, ':');
    scoped_free char *spec = has_version
                                 ? xstrdup(identifier)
                                 : xformat("%s%s%s", identifier, runner->before_version, version);
    scoped_json cJSON *own = json_new_array();

    add_arguments(own, member(package, "runtimeArguments", "runtime_arguments"));
    for (const char *const *word = runner->words; *word; word++)
        if (**word != '-' || !json_has_string(own, *word))
            json_put_string(command, NULL, *word);
    json_each(word, own)
        if (!str_in(json_string(word), identifier, spec, "run"))
            json_put_string(command, NULL, json_string(word));
    json_put_string(command, NULL, spec);
    add_arguments(command, member(package, "packageArguments", "package_arguments"));
}

static void read_package(struct reading *reading, const char *name, const cJSON *package)
{
    const char *registry = json_string(member(package, "registryType", "registry_type"))
                               ?: json_get_string(package, "registry_name");
    const char *identifier = json_string(member(package, "identifier", "name"));
    scoped_json cJSON *fields = json_new_object();

    for (size_t i = 0; identifier && i < ARRAY_LEN(runners); i++) {
        if (!str_eq(registry, runners[i].registry))
            continue;
        put_command(json_put_array(fields, "command"), &runners[i], identifier, package);
        put_named(json_put_object(fields, "env"),
                  member(package, "environmentVariables", "environment_variables"));
        client_entry_read(reading, name, line_of(package), fields);
        return;
    }
    client_entry_refuse(reading, name, line_of(package),
                        !identifier ? "the package has no \"identifier\""
                        : str_eq(registry, "mcpb")
                            ? "bundles aren't downloaded; unpack it, and give its manifest.json"
                            : "\"registryType\" is not npm, pypi, oci or nuget");
}

static void read_remote(struct reading *reading, const char *name, const cJSON *remote)
{
    scoped_json cJSON *fields = json_new_object();
    scoped_free char *url =
        with_variables(json_get_string(remote, "url") ?: "", json_get_object(remote, "variables"));

    json_put_string(fields, "type", json_string(member(remote, "type", "transport_type")));
    json_put_string(fields, "url", url);
    put_named(json_put_object(fields, "headers"), json_get_array(remote, "headers"));
    client_entry_read(reading, name, line_of(remote), fields);
}

bool registry_manifest_read(struct reading *reading, const cJSON *value)
{
    const char *name = json_get_string(value, "name");
    const cJSON *packages = json_get_array(value, "packages");
    const cJSON *remotes = json_get_array(value, "remotes");

    /* A client would start the command, whatever else the entry says. */
    if ((!json_first(packages) && !json_first(remotes)) || client_entry_has_target(value) ||
        json_get(value, "mcpServers"))
        return false;
    json_each(package, packages)
        read_package(reading, name, package);
    json_each(remote, remotes)
        read_remote(reading, name, remote);
    return true;
}

bool bundle_manifest_read(struct reading *reading, const cJSON *value)
{
    const cJSON *server = json_get_object(value, "server");
    const cJSON *config = json_get_object(server, "mcp_config");
    const cJSON *overrides = json_get(json_get(config, "platform_overrides"), "linux");

    if ((!config && !json_get(server, "entry_point")) || json_get(value, "mcpServers"))
        return false;
    scoped_json cJSON *fields = json_new_object();
    cJSON *variables = json_put_object(fields, "env");
    (void)json_put(fields, "command",
                   json_copy(json_get(overrides, "command") ?: json_get(config, "command")));
    (void)json_put(fields, "args",
                   json_copy(json_get(overrides, "args") ?: json_get(config, "args")));
    json_each(variable, json_get_object(config, "env"))
        (void)json_put(variables, variable->string, json_copy(variable));
    json_each(variable, json_get_object(overrides, "env"))
        (void)json_put(variables, variable->string, json_copy(variable));
    reading->workspace = reading->origin->folder;
    placeholders_learn_user_config(reading, json_get_object(value, "user_config"));
    client_entry_read(reading, json_get_string(value, "name"), line_of(config ?: server), fields);
    return true;
}
