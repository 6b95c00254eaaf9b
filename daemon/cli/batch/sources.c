#include "daemon/cli/batch/sources.h"

#include <unistd.h>

#include "daemon/cli/batch/config/config.h"
#include "daemon/cli/batch/installed.h"
#include "daemon/cli/plan/files.h"
#include "policy/batch/member.h"
#include "proto/textfile.h"

struct sources {
    struct roster *roster;
    cJSON *listing;
    struct config_origin shared;
    const char *project; /* --dir */
    struct strmap read;  /* real paths */
};

static bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* The name of something that exists is no secret, so these variables may fill placeholders. */
static void find_path_variables(struct strlist *out)
{
    for (char **variable = environ; *variable; variable++) {
        const char *value = strchr(*variable, '=');
        if (str_starts(value, "=/") && path_exists(value + 1))
            strlist_add(out, *variable);
    }
}

static void read_file(struct sources *sources, const char *path, const char *shown, bool was_found)
{
    struct config_origin origin = sources->shared;
    scoped_free char *whole = path_resolve(origin.current, path);
    scoped_free char *real = realpath(path, NULL);
    scoped_free char *folder = path_parent(whole);
    scoped_free char *workspace = installed_project_of(whole);
    scoped_buf struct buf text = { 0 };
    size_t before = sources->roster->count;
    struct error err;

    if (!strmap_add(&sources->read, real ?: whole))
        return;
    origin.file = shown;
    origin.folder = folder;
    origin.workspace = sources->project ?: str_eq(workspace, origin.home) ? NULL : workspace;
    origin.holds_other_settings = was_found;
    if (textfile_read(path, CONFIG_MAX_BYTES, &text, &err) < 0 ||
        config_read(buf_slice(&text), &origin, sources->roster, &err) < 0)
        report_add_note(sources->listing, "incomplete", shown, err.text);
    else if (!was_found && sources->roster->count == before)
        report_add_note(sources->listing, "incomplete", shown, "it names no MCP server");
}

static void read_installed(struct sources *sources)
{
    const char *home = sources->shared.home, *current = sources->shared.current;
    scoped_strlist struct strlist paths = { 0 };

    installed_find(home, sources->project ?: current, &paths);
    strlist_each(path, &paths) {
        bool is_here = path_within(path, current) && !path_within(home, current);
        scoped_free char *shown = is_here && current[1] ? xstrdup(path + strlen(current) + 1)
                                  : home && path_within(path, home)
                                      ? xformat("~%s", path + strlen(home))
                                      : xstrdup(path);
        read_file(sources, path, shown, true);
    }
}

static void list_entries(cJSON *listing, const struct roster *roster)
{
    cJSON *servers = json_put_array(listing, "servers");
    cJSON *skipped = json_put_array(listing, "skipped");

    for (size_t i = 0; i < roster->count; i++) {
        const struct server_entry *entry = &roster->entries[i];
        if (!entry->disabled) {
            (void)json_put(servers, NULL, entry_describe(entry));
            continue;
        }
        cJSON *item = json_put_object(skipped, NULL);
        json_put_string(item, "name", entry->name);
        json_put_string(item, "file", entry->file);
        json_put_int(item, "line", entry->line);
        json_put_string(item, "why", "it is turned off");
    }
    if (!json_first(servers) && !json_first(json_get(listing, "incomplete")))
        report_add_note(listing, "incomplete", "the batch",
                        json_first(skipped) ? "every server is turned off"
                                            : "no client's config here names an MCP server");
}

cJSON *sources_read(const struct options *options, struct roster *roster)
{
    scoped_strlist struct strlist paths = { 0 };
    scoped_free char *current = getcwd(NULL, 0) ?: xstrdup("/");
    scoped_free char *home =
        str_starts(getenv("HOME"), "/") ? path_resolve("/", getenv("HOME")) : NULL;
    scoped_free char *project = options->dir ? path_resolve(current, options->dir) : NULL;
    struct sources sources = { roster,
                               json_new_object(),
                               { .home = home,
                                 .current = current,
                                 .given = &options->job.settings,
                                 .paths = &paths,
                                 .exists = path_exists },
                               project };

    (void)json_put_array(sources.listing, "incomplete");
    find_path_variables(&paths);
    strlist_each(path, &options->operands)
        read_file(&sources, path, path, false);
    if (options->batch.installed)
        read_installed(&sources);
    list_entries(sources.listing, roster);
    strmap_free(&sources.read);
    return sources.listing;
}
