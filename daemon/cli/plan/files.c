#include "daemon/cli/plan/files.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

#include "proto/base/fd.h"

static char *join(const char *folder, const char *name)
{
    return name ? xformat("%s/%s", folder, name) : xstrdup(folder);
}

static mode_t mode_of(const char *folder, const char *name)
{
    scoped_free char *path = join(folder, name);
    struct stat st;
    return stat(path, &st) == 0 ? st.st_mode : 0;
}

bool is_folder(const char *folder, const char *name)
{
    return S_ISDIR(mode_of(folder, name));
}

bool is_file(const char *folder, const char *name)
{
    return S_ISREG(mode_of(folder, name));
}

bool is_program(const char *folder, const char *name)
{
    scoped_free char *path = join(folder, name);
    return is_file(path, NULL) && access(path, X_OK) == 0;
}

bool read_start(const char *folder, const char *name, size_t most, struct buf *out)
{
    scoped_free char *path = join(folder, name);
    scoped_fd int fd =
        is_file(path, NULL) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
    int result = fd < 0 ? -errno : fd_read_all(fd, most, out);
    if (slice_starts(buf_slice(out), "\xEF\xBB\xBF"))
        buf_drop_front(out, 3);
    return result == 0 || result == -EFBIG;
}

cJSON *read_json(const char *folder, const char *name)
{
    scoped_buf struct buf text = { 0 };
    struct error err;
    cJSON *json = NULL;
    if (read_start(folder, name, 4 * MIB, &text))
        (void)json_parse(buf_slice(&text), NULL, &json, &err);
    return json;
}

static int compare_versions(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void find_matches(const char *folder, const char *pattern, struct strlist *out)
{
    scoped_buf struct buf whole = { 0 };
    for (const char *c = folder; *c; c++)
        buf_printf(&whole, "%s%c", strchr("*?[]{}\\", *c) ? "\\" : "", *c);
    buf_printf(&whole, "/%s", pattern);
    glob_t found = { 0 };
    if (glob(buf_str(&whole), GLOB_BRACE | GLOB_NOSORT, NULL, &found) == 0) {
        qsort(found.gl_pathv, found.gl_pathc, sizeof(char *), compare_versions);
        for (size_t i = 0; i < found.gl_pathc; i++)
            strlist_add(out, found.gl_pathv[i]);
    }
    globfree(&found);
}

bool has_match(const char *folder, const char *pattern)
{
    scoped_strlist struct strlist found = { 0 };
    find_matches(folder, pattern, &found);
    return found.count > 0;
}

void list_ancestors(const char *path, struct strlist *out)
{
    for (const char *end = path + strlen(path); end && end > path + 1;
         end = memrchr(path, '/', (size_t)(end - path)))
        strlist_add_owned(out, xstrndup(path, (size_t)(end - path)));
}
