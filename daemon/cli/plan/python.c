#include "daemon/cli/plan/python.h"

#include "daemon/cli/plan/text.h"

static char *module_path(const char *module)
{
    char *path = xstrdup(module);
    for (char *c = path; (c = strchr(c, '.'));)
        *c = '/';
    return path;
}

char *python_module_file(const char *folder, const char *module)
{
    static const char *const endings[] = { "/__main__.py", ".py" };
    scoped_free char *path = module_path(module);
    for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
        scoped_free char *file = xformat("%s/%s%s", folder, path, endings[i]);
        if (is_file(file, NULL))
            return ptr_move(file);
    }
    return NULL;
}

char *python_editable_source(const char *dist)
{
    scoped_json cJSON *origin = read_json(dist, "direct_url.json");
    const char *url = json_get_string(origin, "url");
    if (!json_get_bool(json_get(origin, "dir_info"), "editable") || !str_starts(url, "file:///"))
        return NULL;
    scoped_free char *path = percent_decoded(slice_str(url + strlen("file://")));
    char *source = realpath(path, NULL);
    if (source && has_match(source, "{pyproject.toml,setup.py,setup.cfg}"))
        return source;
    free(source);
    return NULL;
}

/* Whether a line of the file is `name`, then one of the separators. */
static bool lists(const char *dist, const char *file, const char *name, const char *separators)
{
    scoped_buf struct buf text = { 0 };
    (void)read_start(dist, file, 4 * MIB, &text);
    struct slice rest = buf_slice(&text), line;
    size_t len = strlen(name);
    while (slice_split(&rest, '\n', &line))
        if (slice_starts(line, name) && line.len > len && strchr(separators, line.at[len]))
            return true;
    return false;
}

static bool has_module(const char *dist, const char *module)
{
    scoped_free char *path = module_path(module);
    scoped_free char *source = python_editable_source(dist);
    if (!source)
        return lists(dist, "RECORD", path, "/.");
    scoped_free char *nested = path_resolve(source, "src");
    scoped_free char *file = python_module_file(is_folder(nested, NULL) ? nested : source, module);
    return file != NULL;
}

static bool has_script(const char *dist, const char *name)
{
    return lists(dist, "entry_points.txt", name, " =");
}

static char *find_dist(const struct strlist *sites, bool (*has)(const char *, const char *),
                       const char *name)
{
    strlist_each(site, sites) {
        scoped_strlist struct strlist dists = { 0 };
        find_matches(site, "*.dist-info", &dists);
        strlist_each(dist, &dists)
            if (has(dist, name))
                return realpath(dist, NULL);
    }
    return NULL;
}

char *python_dist_of_module(const struct strlist *sites, const char *module)
{
    return find_dist(sites, has_module, module);
}

char *python_dist_of_script(const struct strlist *sites, const char *name)
{
    return find_dist(sites, has_script, name);
}
