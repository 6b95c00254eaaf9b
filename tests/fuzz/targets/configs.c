/* What `batch` reads servers from: clients' configs in JSON or TOML, manifests and lists. */
#include "daemon/cli/batch/config/config.h"
#include "tests/fuzz/fuzz.h"

static bool exists(const char *path)
{
    return str_starts(path, "/opt/");
}

static void check_entry(const struct server_entry *entry, struct strmap *names)
{
    scoped_json cJSON *description = entry_describe(entry);

    REQUIRE(entry->name && strmap_add(names, entry->name));
    REQUIRE(entry->error || entry->disabled || (entry->command.count > 0) != (entry->url != NULL));
    strlist_each(setting, &entry->settings)
        REQUIRE(strchr(setting, '='));
    REQUIRE(json_get_string(description, "name"));
}

FUZZ_TARGET(configs, FUZZ_JSON)
{
    scoped_strlist struct strlist given = { 0 }, paths = { 0 };
    scoped_roster struct roster roster = { 0 };
    scoped_strmap struct strmap names = { 0 };
    struct error err = { 0 };

    /* The file's name gives no hint, so the text decides the format. */
    struct config_origin origin = { .file = "servers",
                                    .folder = "/srv/notes",
                                    .home = "/home/dev",
                                    .current = "/srv",
                                    .given = &given,
                                    .paths = &paths,
                                    .exists = exists };

    strlist_add(&given, "GIVEN=value");
    strlist_add(&paths, "TMPDIR=/tmp");
    if (!accepted(config_read(input, &origin, &roster, &err), &err))
        return;
    for (size_t i = 0; i < roster.count; i++)
        check_entry(&roster.entries[i], &names);
}
