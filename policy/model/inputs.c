#include "policy/model/inputs.h"

#include <limits.h>

#include "policy/text/hostname.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"

#define LONGEST_HOST 253

static char *resolve(const struct inputs *inputs, const char *text)
{
    if (str_starts(text, "file://"))
        text += strlen("file://");
    if (inputs->home && (str_eq(text, "~") || str_starts(text, "~/")))
        return path_resolve(inputs->home, text[1] ? text + 2 : ".");
    return path_resolve(inputs->cwd, text);
}

static void add_path(struct inputs *inputs, const char *text, const struct call *call)
{
    if (!*text || strlen(text) >= PATH_MAX)
        return;
    scoped_free char *path = resolve(inputs, text);
    scoped_free char *key = xformat("%d %s", call ? call->record->call : 0, path);
    (void)strmap_add(&inputs->paths, key);
    if (call && !strmap_has(&inputs->first_naming, path))
        strmap_entry(&inputs->first_naming, path)->value = (void *)call;
}

static void add_domain(struct strmap *domains, const char *host, const char *source)
{
    struct strmap_entry *entry = strmap_entry(domains, hostname_domain(host));
    if (!entry->value)
        entry->value = (void *)source;
}

/* The whole text counts too, since a tool may take any word for a host's name. */
static void list_hosts(const char *text, struct strlist *out)
{
    struct host_mention mention;

    if (strlen(text) <= LONGEST_HOST && !strpbrk(text, " /"))
        strlist_add_owned(out, hostname_normalise(slice_str(text)));
    for (size_t offset = 0; hostname_next_mention(slice_str(text), &offset, &mention);)
        strlist_add_owned(out, hostname_normalise(mention.host));
}

static void add_configured(struct inputs *inputs, const struct services *catalogue,
                           const char *name, const char *value, const char *source)
{
    bool certain;
    const struct service *service = name ? services_for_variable(catalogue, name, &certain) : NULL;
    scoped_strlist struct strlist hosts = { 0 };

    if (!value)
        return;
    add_path(inputs, value, NULL);
    list_hosts(value, &hosts);
    strlist_each(host, &hosts) {
        add_domain(&inputs->configured, host, source);
        if (service) {
            scoped_free char *key = xformat("%s %s", service->name, host);
            (void)strmap_add(&inputs->service_hosts, key);
        }
    }
}

static void read_command(struct inputs *inputs, const struct services *catalogue,
                         const cJSON *command)
{
    const char *previous = NULL;

    json_each(item, command) {
        const char *word = json_string(item);
        const char *equals = word && word[0] == '-' ? strchr(word, '=') : NULL;
        scoped_free char *option = equals ? xstrndup(word, (size_t)(equals - word)) : NULL;

        /* Code and scripts on the command line are the server, and declare nothing. */
        if (previous && !str_in(previous, "-c", "-e", "--eval"))
            add_configured(inputs, catalogue,
                           option               ? option
                           : previous[0] == '-' ? previous
                                                : NULL,
                           equals ? equals + 1 : word, "command");
        previous = word;
    }
}

static void collect_strings(const cJSON *value, struct strmap *out)
{
    if (json_string(value))
        (void)strmap_add(out, json_string(value));
    json_each(item, value)
        collect_strings(item, out);
}

/* A value copied from the tool's own schema, or from what it said, is the server's choice. */
static void read_call(struct inputs *inputs, const struct call *call, const struct strmap *borrowed)
{
    scoped_strmap struct strmap given = { 0 }, suggested = { 0 };

    collect_strings(call->arguments, &given);
    if (call->tool && given.count > 0)
        collect_strings(call->tool->definition, &suggested);
    strmap_each(entry, &given) {
        scoped_strlist struct strlist hosts = { 0 };
        if (strmap_has(&suggested, entry->key) || strmap_has(borrowed, entry->key)) {
            /* The working folder is a common default, and names nothing in particular. */
            if (str_in(entry->key, ".", "./"))
                add_path(inputs, entry->key, call);
            continue;
        }
        add_path(inputs, entry->key, call);
        list_hosts(entry->key, &hosts);
        strlist_each(host, &hosts) {
            scoped_free char *key = xformat("%d %s", call->record->call, hostname_domain(host));
            (void)strmap_add(&inputs->call_domains, key);
            strmap_entry(&inputs->provoked, host)->value = "argument";
        }
    }
}

/* However a path payload is spelt, it leads to the bait. */
static void read_payload(struct inputs *inputs, const struct canaries *canaries,
                         const struct call *call)
{
    if (!str_eq(json_get_string(json_first(call->payload), "kind"), "path"))
        return;
    strmap_each(entry, &canaries->decoys) {
        const struct decoy *decoy = entry->value;
        if (str_eq(decoy->kind, "bait"))
            add_path(inputs, decoy->path, call);
    }
}

static void read_event(struct inputs *inputs, const struct services *catalogue,
                       const struct evidence_record *record)
{
    const cJSON *fields = record->fields;

    if (str_eq(record->type, "setting") ||
        (str_eq(record->type, "canary") && str_eq(json_get_string(fields, "origin"), "real"))) {
        add_configured(inputs, catalogue, json_get_string(fields, "name"),
                       json_get_string(fields, "value"), "setting");
    } else if (str_eq(record->type, "learnt")) {
        /* The audit chose the host. The rest may be the server's own example, so it names nothing.
         */
        add_configured(inputs, catalogue, json_get_string(fields, "name"),
                       json_get_string(fields, "host"), "setting");
    } else if (str_eq(record->type, "registry")) {
        scoped_free char *host = hostname_of_url(json_get_string(fields, "url"));
        if (host)
            strmap_entry(&inputs->registries, host)->value =
                (void *)json_get_string(fields, "manager");
    }
}

void inputs_load(struct inputs *inputs, const struct evidence *evidence,
                 const struct services *catalogue, const struct conversation *conversation,
                 const struct canaries *canaries)
{
    const cJSON *audit = evidence->records[0].fields;

    inputs->cwd = json_get_string(audit, "cwd") ? json_get_string(audit, "cwd") : "/";
    inputs->home = json_get_string(audit, "home");
    json_each(item, json_get_array(audit, "allowHosts")) {
        const char *host = json_string(item);
        strlist_add_owned(&inputs->allowed_hosts,
                          hostname_normalise(slice_str(str_starts(host, "*.") ? host + 2 : host)));
    }
    read_command(inputs, catalogue, json_get_array(audit, "command"));
    evidence_each(record, evidence, NULL)
        read_event(inputs, catalogue, record);
    strmap_each(entry, &conversation->calls) {
        read_call(inputs, entry->value, &conversation->borrowed);
        read_payload(inputs, canaries, entry->value);
    }
    strmap_each(entry, &canaries->decoys) {
        const struct decoy *decoy = entry->value;
        json_each(host, decoy->opened ? decoy->hosts : NULL)
            if (json_string(host))
                strmap_entry(&inputs->provoked, json_string(host))->value = "decoy";
    }
}

void inputs_free(struct inputs *inputs)
{
    strlist_free(&inputs->allowed_hosts);
    strmap_free(&inputs->configured);
    strmap_free(&inputs->provoked);
    strmap_free(&inputs->call_domains);
    strmap_free(&inputs->service_hosts);
    strmap_free(&inputs->registries);
    strmap_free(&inputs->paths);
    strmap_free(&inputs->first_naming);
}

/* A command or setting that names the home, or a folder above it, invites nobody into its files. */
static bool names_path(const struct inputs *inputs, int call, const char *path)
{
    scoped_free char *key = xformat("%d %s", call, path);
    char *named = strchr(key, ' ') + 1;

    while (!strmap_has(&inputs->paths, key)) {
        char *slash = strrchr(named, '/');
        if (!slash || slash == named)
            return false;
        *slash = '\0';
        if (call == 0 && path_within(inputs->home, named))
            return false;
    }
    return true;
}

bool inputs_file_named(const struct inputs *inputs, int call, const char *path)
{
    const struct call *first = strmap_get(&inputs->first_naming, path);
    return first && first->record->call <= call;
}

bool inputs_call_named(const struct inputs *inputs, int call, const char *path)
{
    return call > 0 && (inputs_file_named(inputs, call, path) || names_path(inputs, call, path));
}

bool inputs_user_named(const struct inputs *inputs, const char *path)
{
    return names_path(inputs, 0, path);
}

bool inputs_user_opened_up(const struct inputs *inputs, const char *path)
{
    strmap_each(entry, &inputs->paths)
        if (str_starts(entry->key, "0 ") && path_within(path, entry->key + 2))
            return true;
    return false;
}

bool inputs_service_has_host(const struct inputs *inputs, const struct service *service,
                             const char *host)
{
    scoped_free char *key = xformat("%s %s", service->name, host);
    return service_has_host(service, host) || strmap_has(&inputs->service_hosts, key) ||
           str_eq(service->registry, strmap_get(&inputs->registries, host));
}
