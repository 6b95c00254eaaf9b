#include "daemon/cli/plan/project.h"

#include "daemon/cli/plan/node_modules.h"
#include "daemon/cli/plan/python.h"
#include "daemon/cli/plan/script.h"

#define MANIFESTS                                                                                  \
    "{pyproject.toml,setup.py,setup.cfg,requirements.txt,deno.json,deno.jsonc,Cargo.toml,go.mod,"  \
    "Gemfile,composer.json,pom.xml}"
#define DOCUMENTS "{[Rr][Ee][Aa][Dd][Mm][Ee]*,package.json}"

static bool is_package(const char *folder)
{
    /* Build tools leave a package.json in `dist` that only sets the module type. */
    scoped_json cJSON *manifest = read_json(folder, "package.json");
    return json_count(manifest) > (json_get(manifest, "type") ? 1 : 0) ||
           has_match(folder, MANIFESTS);
}

/* A compiler copies the whole manifest into `dist` if the code imports it. */
static bool copies_manifest_above(const struct layout *layout, const char *folder)
{
    scoped_free char *parent = path_parent(folder);
    scoped_json cJSON *own = read_json(folder, "package.json");
    scoped_json cJSON *above = read_json(parent, "package.json");
    const char *name = json_get_string(own, "name");

    return name && str_eq(name, json_get_string(above, "name")) && layout_may_infer(layout, parent);
}

static char *package_holding(const struct layout *layout, const char *folder)
{
    scoped_strlist struct strlist folders = { 0 };
    list_ancestors(folder, &folders);
    strlist_each(ancestor, &folders) {
        if (!layout_may_infer(layout, ancestor) || str_ends(ancestor, "/node_modules") ||
            str_ends(ancestor, "-packages"))
            break;
        if (is_package(ancestor) && !copies_manifest_above(layout, ancestor))
            return xstrdup(ancestor);
    }
    return NULL;
}

/* A server with no manifest is described by the nearest README within the project. */
static char *documents_for(const char *folder, const char *project)
{
    scoped_strlist struct strlist folders = { 0 };
    list_ancestors(folder, &folders);
    strlist_each(ancestor, &folders)
        if (path_within(ancestor, project) && has_match(ancestor, DOCUMENTS))
            return xstrdup(ancestor);
    return path_within(folder, project) ? xstrdup(folder) : NULL;
}

static void add_code_folder(struct layout *layout, const char *folder)
{
    (void)layout_infer(layout, folder, layout_project(layout) ? MOUNT_PACKAGES : MOUNT_PROJECT);
}

/* A venv that came with a project is that project's word, and may only point back into it. */
static bool may_follow_install(const struct runtime *runtime, const char *source)
{
    if (!runtime->venv || path_within(runtime->venv, source))
        return true;
    scoped_free char *owner = path_parent(runtime->venv);
    return path_within(source, owner) || !layout_may_infer(runtime->layout, owner) ||
           !(is_package(owner) || str_eq(owner, runtime->cwd) ||
             str_eq(owner, layout_project(runtime->layout)));
}

static bool add_editable(struct runtime *runtime, const char *source)
{
    if (may_follow_install(runtime, source))
        add_code_folder(runtime->layout, source);
    if (!layout_covers(runtime->layout, source))
        layout_hint_mount(runtime->layout, source);
    return layout_covers(runtime->layout, source);
}

static void add_dist(struct runtime *runtime, const char *dist)
{
    scoped_free char *source = dist ? python_editable_source(dist) : NULL;
    if (dist)
        runtime->layout->job->package =
            xstrdup(source && add_editable(runtime, source) ? source : dist);
}

/* Libraries that the server uses may be installed from their sources too. */
static void add_editable_libraries(struct runtime *runtime)
{
    scoped_strlist struct strlist records = { 0 };
    if (runtime->venv)
        find_matches(runtime->venv, "lib/*/site-packages/*.dist-info/direct_url.json", &records);
    strlist_each(record, &records) {
        scoped_free char *dist = path_parent(record);
        scoped_free char *source = python_editable_source(dist);
        if (source && !layout_covers(runtime->layout, source))
            (void)add_editable(runtime, source);
    }
}

/* The project that installed a package, if the user stands in it; else the package itself. */
static void add_node_package(struct runtime *runtime, const char *modules, const char *package)
{
    struct layout *layout = runtime->layout;
    scoped_free char *owner = path_parent(modules);
    if (!layout_project(layout) && path_within(runtime->cwd, owner))
        add_code_folder(layout, owner);
    (void)layout_infer(layout, modules, MOUNT_PACKAGES);
    if (package && !layout_project(layout))
        add_code_folder(layout, package);
}

/* The name may be a link that the project made, to any file of the user's. */
static bool is_what_it_claims(const char *path, const char *real)
{
    scoped_free char *target = link_target(path);
    scoped_strlist struct strlist shebang = { 0 };
    return !target || has_script_suffix(real) || is_native(real) || read_shebang(real, &shebang) ||
           (is_folder(real, NULL) && is_package(real));
}

static void add_source(struct runtime *runtime, const char *real, const char *folder,
                       const char *package)
{
    struct layout *layout = runtime->layout;
    bool within_project = path_within(real, layout_project(layout));
    bool within_cwd = path_within(real, runtime->cwd) && layout_may_infer(layout, runtime->cwd);
    /* A compiled program needs nothing from the folder that it lies in. */
    if (!within_project && (within_cwd || !is_native(real)))
        add_code_folder(layout, package ? package : within_cwd ? runtime->cwd : folder);
    if (!layout_covers(layout, real))
        (void)layout_infer(layout, real, MOUNT_RUNTIME);
}

static void add_path(struct runtime *runtime, const char *path)
{
    struct layout *layout = runtime->layout;
    scoped_free char *real = realpath(path, NULL);
    if (!real || !is_what_it_claims(path, real))
        return;
    layout_keep_links(layout, path);
    scoped_free char *folder = is_folder(real, NULL) ? xstrdup(real) : path_parent(real);
    scoped_free char *package = package_holding(layout, folder);
    scoped_free char *modules = node_modules_holding(real);
    scoped_free char *dist =
        str_ends(folder, "/bin") ? python_dist_of_script(&runtime->sites, path_name(real)) : NULL;
    if (dist) {
        add_dist(runtime, dist);
        return;
    }
    bool installed = runtime_owns(runtime, real);
    if (installed && !runtime_owns(runtime, package))
        free(ptr_move(package));
    if (!installed && modules)
        add_node_package(runtime, modules, package);
    else if (!installed)
        add_source(runtime, real, folder, package);

    if (!installed && !is_native(real) && !str_ends(real, ".py"))
        node_modules_mount(layout, package ? package : folder);
    if (package && layout_covers(layout, package))
        layout->job->package = ptr_move(package);
    else if (!installed && layout_covers(layout, folder))
        layout->job->package = documents_for(
            folder, path_within(folder, layout_project(layout)) ? layout_project(layout) : folder);
}

static void add_module(struct runtime *runtime, const char *module)
{
    scoped_free char *file = python_module_file(runtime->cwd, module);
    scoped_free char *dist = file ? NULL : python_dist_of_module(&runtime->sites, module);
    add_dist(runtime, dist);
    if (file)
        add_path(runtime, file);
}

void project_add(struct runtime *runtime, const struct entry *entry)
{
    struct layout *layout = runtime->layout;
    if (entry->module)
        add_module(runtime, entry->module);
    else if (entry->path)
        add_path(runtime, entry->path);
    if (!layout_project(layout))
        add_code_folder(layout, runtime->cwd);
    if (!entry->module && !entry->path)
        node_modules_mount(layout, runtime->cwd);
    add_editable_libraries(runtime);
}
