#include "policy/services.h"

#include <ctype.h>
#include <fnmatch.h>

#include "policy/text/hostname.h"
#include "proto/base/alloc.h"

extern const char service_catalogue_json[];

static void index_by(struct strmap *index, const cJSON *keys, struct service *service)
{
    json_each(key, keys)
        strmap_entry(index, json_string(key))->value = service;
}

void services_load(struct services *services)
{
    *services = (struct services){ .source = json_parse_builtin(service_catalogue_json) };
    const cJSON *entries = json_get_array(services->source, "services");

    services->items = xcalloc(json_count(entries), sizeof *services->items);
    json_each(entry, entries) {
        struct service *service = &services->items[services->count++];
        *service = (struct service){
            .name = json_get_string(entry, "name"),
            .variables = json_get_array(entry, "variables"),
            .decoys = json_get_array(entry, "decoys"),
            .hosts = json_get_array(entry, "hosts"),
            .tenant_hosts = json_get_array(entry, "tenantHosts"),
            .metadata = json_get_array(entry, "metadata"),
            .programs = json_get_array(entry, "programs"),
            .registry = json_get_string(entry, "registry"),
            .ambient = json_get_bool(entry, "ambient"),
        };
        index_by(&services->by_word, json_get_array(entry, "words"), service);
        index_by(&services->by_variable, service->variables, service);
        index_by(&services->by_decoy, service->decoys, service);
        index_by(&services->by_program, service->programs, service);
    }
}

void services_free(struct services *services)
{
    strmap_free(&services->by_word);
    strmap_free(&services->by_variable);
    strmap_free(&services->by_decoy);
    strmap_free(&services->by_program);
    free(services->items);
    json_drop(&services->source);
}

void services_split_words(struct slice text, struct strlist *out)
{
    size_t start = 0;

    for (size_t i = 0; i <= text.len; i++) {
        bool outside = i == text.len || !isalnum(text.at[i]);
        bool hump = !outside && i > start && isupper(text.at[i]) && islower(text.at[i - 1]);
        if (!outside && !hump)
            continue;
        if (i > start)
            strlist_add_owned(out, str_lower(xstrndup((const char *)text.at + start, i - start)));
        start = hump ? i : i + 1;
    }
}

static const struct service *for_word_pair(const struct services *services,
                                           const struct strlist *words, size_t index)
{
    if (index + 1 >= words->count)
        return NULL;
    scoped_free char *pair = xformat("%s%s", words->items[index], words->items[index + 1]);
    return strmap_get(&services->by_word, pair);
}

const struct service *services_for_word(const struct services *services,
                                        const struct strlist *words, size_t index)
{
    const struct service *service = for_word_pair(services, words, index);
    return service ? service : strmap_get(&services->by_word, words->items[index]);
}

const struct service *services_for_variable(const struct services *services, const char *name,
                                            bool *ret_certain)
{
    const struct service *owner = strmap_get(&services->by_variable, name);
    const cJSON *common = json_get_array(services->source, "credentialWords");
    scoped_strlist struct strlist words = { 0 };

    *ret_certain = true;
    if (owner)
        return owner;
    services_split_words(slice_str(name), &words);
    for (size_t i = 0; i < words.count; i++) {
        const struct service *named = services_for_word(services, &words, i);
        if (named && (!owner || named == owner)) {
            owner = named;
            i += for_word_pair(services, &words, i) != NULL;
        } else if (!json_has_string(common, words.items[i])) {
            *ret_certain = false;
        }
    }
    return owner;
}

bool service_has_host(const struct service *service, const char *host)
{
    json_each(glob, service->tenant_hosts)
        if (fnmatch(json_string(glob), host, 0) == 0)
            return false;
    json_each(parent, service->hosts)
        if (hostname_within(host, json_string(parent)))
            return true;
    return false;
}
