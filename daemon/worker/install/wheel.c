#include "daemon/worker/install/wheel.h"

#include <fcntl.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"
#include "sandbox/fs/folder.h"
#include "sandbox/fs/inroot.h"
#include "sandbox/net/gateway/cache.h"

#define MAX_LOCAL_WHEEL_BYTES (256 * MIB)

void wheel_free(struct wheel *wheel)
{
    free(wheel->folder);
    free(wheel->name);
    free(wheel->version);
    free(wheel->description);
    free(wheel->tag);
    strlist_free(&wheel->scripts);
}

void wheel_list(int root, const char *folder, const char *suffix, struct strlist *out)
{
    scoped_fd int dir = inroot_open(root, folder, O_PATH | O_DIRECTORY, 0);
    scoped_folder DIR *entries = folder_open(dir, ".");
    scoped_strlist struct strlist paths = { 0 };

    for (const struct dirent *entry; (entry = folder_next(entries));)
        if (str_ends(entry->d_name, suffix))
            strlist_add_owned(&paths, path_resolve(folder, entry->d_name));
    strlist_sort(&paths);
    strlist_extend(out, &paths);
}

/* Names that differ only in case and separators are the same name. It ends at any of `ends`. */
static char *plain_name(const char *text, const char *ends)
{
    struct buf name = { 0 };

    for (; !strchr(ends, *text); text++)
        if (!strchr("-_.", *text))
            buf_add_char(&name, *text);
        else if (!str_ends(buf_str(&name), "_"))
            buf_add_char(&name, '_');
    return str_lower(buf_take(&name));
}

static char *read_file(int root, const char *folder, const char *name)
{
    scoped_free char *path = path_resolve(folder, name);
    struct buf text = { 0 };
    (void)inroot_read(root, path, MIB, &text);
    return buf_take(&text);
}

static char *trimmed_copy(struct slice text)
{
    text = slice_trim(text);
    return xstrndup((const char *)text.at, text.len);
}

static char *header(const char *text, const char *name)
{
    struct slice rest = slice_str(text), line, key;

    while (slice_split(&rest, '\n', &line))
        if (slice_split(&line, ':', &key) && slice_is(key, name))
            return trimmed_copy(line);
    return xstrdup("");
}

static void read_scripts(const char *entry_points, struct strlist *out)
{
    struct slice rest = slice_str(entry_points), line, name;
    bool wanted = false;

    while (slice_split(&rest, '\n', &line)) {
        line = slice_trim(line);
        if (slice_starts(line, "["))
            wanted = slice_is(line, "[console_scripts]") || slice_is(line, "[gui_scripts]");
        else if (wanted && slice_split(&line, '=', &name) && line.len > 0)
            strlist_add_owned(out, trimmed_copy(name));
    }
}

static void read_wheel(int root, const char *folder, struct wheel *ret)
{
    scoped_free char *metadata = read_file(root, folder, "METADATA");
    scoped_free char *about = read_file(root, folder, "WHEEL");
    scoped_free char *entry_points = read_file(root, folder, "entry_points.txt");
    const char *body = strstr(metadata, "\n\n") ?: strstr(metadata, "\r\n\r\n");

    *ret = (struct wheel){ xstrdup(folder), header(metadata, "Name"), header(metadata, "Version"),
                           trimmed_copy(slice_str(body)), header(about, "Tag") };
    read_scripts(entry_points, &ret->scripts);
}

bool wheel_find(int root, const char *venv, const char *spec, struct wheel *ret)
{
    bool is_file = spec[0] == '/' || spec[strcspn(spec, ":@")] == ':';
    scoped_free char *wanted =
        is_file ? plain_name(path_name(spec), "-") : plain_name(spec, " [(<>=!~;@");
    scoped_free char *lib = path_resolve(venv, "lib");
    scoped_strlist struct strlist pythons = { 0 }, folders = { 0 };

    wheel_list(root, lib, "", &pythons);
    strlist_each(python, &pythons) {
        scoped_free char *site = path_resolve(python, "site-packages");
        wheel_list(root, site, ".dist-info", &folders);
    }
    strlist_each(folder, &folders) {
        scoped_free char *name = plain_name(path_name(folder), "-");
        if (str_eq(name, wanted)) {
            read_wheel(root, folder, ret);
            return true;
        }
    }
    return false;
}

/* How well a file's name fits: 0 if it is another package's or version's, more if the tag fits. */
static int fit(const struct wheel *wheel, const char *path)
{
    const char *file = path_name(path), *version = strchr(file, '-');
    scoped_free char *name = plain_name(file, "-"), *wanted = plain_name(wheel->name, "");
    scoped_free char *start = xformat("-%s-", wheel->version);

    if (!str_ends(file, ".whl") || !str_eq(name, wanted) || !str_starts(version, start))
        return 0;
    return strstr(file, wheel->tag) ? 2 : 1;
}

static void list_local_wheels(int root, const struct job_install *plan, struct strlist *out)
{
    strlist_each(spec, &plan->packages)
        if (spec[0] == '/')
            strlist_add(out, spec);
    strlist_each(option, &plan->options)
        if (str_starts(option, "--find-links=/"))
            wheel_list(root, strchr(option, '/'), ".whl", out);
}

char *wheel_integrity(const struct wheel *wheel, int root, const struct strmap *downloads,
                      const struct job_install *plan)
{
    scoped_strlist struct strlist local = { 0 };
    const struct strmap_entry *best = NULL;

    strmap_each(entry, downloads)
        if (fit(wheel, entry->key) >= (best ? fit(wheel, best->key) : 1))
            best = entry;
    if (best)
        return xformat("sha256:%s", (const char *)best->value);
    list_local_wheels(root, plan, &local);
    strlist_each(path, &local) {
        scoped_buf struct buf bytes = { 0 };
        if (fit(wheel, path) && inroot_read(root, path, MAX_LOCAL_WHEEL_BYTES, &bytes) == 0)
            return xformat("sha256:%s", digest_of(buf_slice(&bytes)).hex);
    }
    return NULL;
}
