#include "sandbox/fs/gitignore.h"

#include <fnmatch.h>

#include "proto/base/alloc.h"
#include "proto/base/path.h"
#include "proto/base/str.h"
#include "sandbox/fs/inroot.h"

#define MOST_BYTES (64 * KIB)
#define LONGEST_PATTERN 200
#define MOST_LEVELS 32

static bool pattern_matches(char *pattern, const char *relative, bool is_folder)
{
    if (str_ends(pattern, "/")) {
        if (!is_folder)
            return false;
        pattern[strlen(pattern) - 1] = '\0';
    }
    if (str_starts(pattern, "**/") && !strchr(pattern + 3, '/'))
        pattern += 3;
    if (!strchr(pattern, '/'))
        return fnmatch(pattern, path_name(relative), 0) == 0;

    pattern += pattern[0] == '/';
    char *any_depth = strstr(pattern, "**/");
    if (fnmatch(pattern, relative, strstr(pattern, "**") ? 0 : FNM_PATHNAME) == 0)
        return true;
    if (!any_depth)
        return false;
    /* It may also stand for no folder at all. */
    memmove(any_depth, any_depth + 3, strlen(any_depth + 3) + 1);
    return fnmatch(pattern, relative, FNM_PATHNAME) == 0;
}

/* The last line that matches decides. */
static void apply(struct slice rules, const char *relative, bool is_folder, bool *ignored)
{
    for (struct slice line; slice_split(&rules, '\n', &line);) {
        line = slice_trim(line);
        if (line.len == 0 || line.len > LONGEST_PATTERN || line.at[0] == '#')
            continue;
        bool negated = line.at[0] == '!';
        scoped_free char *pattern = xstrndup((const char *)line.at + negated, line.len - negated);
        if (pattern_matches(pattern, relative, is_folder))
            *ignored = !negated;
    }
}

bool gitignore_matches(int root, const char *top, const char *path)
{
    struct {
        struct buf rules;
        size_t folder_len;
    } levels[MOST_LEVELS] = { 0 };
    size_t count = 0;
    bool ignored = false;

    /* Nothing within an ignored folder can be taken back in, so each part is judged in turn. */
    for (size_t len = strlen(top); path[len] == '/' && count < MOST_LEVELS && !ignored;) {
        scoped_free char *file = xformat("%.*s/.gitignore", (int)len, path);
        (void)inroot_read(root, file, MOST_BYTES, &levels[count].rules);
        levels[count++].folder_len = len;

        len += 1 + strcspn(path + len + 1, "/");
        scoped_free char *part = xstrndup(path, len);
        ignored = str_eq(path_name(part), ".git");
        for (size_t i = 0; i < count; i++)
            apply(buf_slice(&levels[i].rules), part + levels[i].folder_len + 1, path[len] == '/',
                  &ignored);
    }
    for (size_t i = 0; i < count; i++)
        buf_free(&levels[i].rules);
    return ignored;
}
