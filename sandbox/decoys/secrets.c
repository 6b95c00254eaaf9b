#include "sandbox/decoys/secrets.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"
#include "proto/base/strmap.h"
#include "sandbox/fs/folder.h"
#include "sandbox/fs/inroot.h"

#define MAX_ENTRIES 2000000
#define MAX_SECRETS 5000
#define MAX_DEPTH 200
#define MAX_LINK_HOPS 16
#define SNIFFED_BYTES (256 * KIB)

extern const char decoy_files_json[];

/* Where a host's administrator might keep settings or projects among the installed software. */
static const char *const system_places[] = { "/usr/etc", "/usr/local/etc", "/usr/src/app",
                                             "/usr/local/src" };

struct pattern {
    char *glob;      /* for the whole path */
    const char *end; /* its literal ending, which rules most names out at once */
    const cJSON *decoy;
};

struct search {
    const struct shares *shares;
    struct pattern *patterns;
    size_t pattern_count, entries;
    struct strmap secrets; /* path to decoy */
    struct buf path;
    struct error *err;
};

static void compile_patterns(struct search *search, const cJSON *decoys)
{
    json_each(decoy, decoys) {
        json_each(cover, json_get(decoy, "covers")) {
            char *glob =
                xformat("%s%s", strchr(json_string(cover), '/') ? "*/" : "", json_string(cover));
            const char *end = glob + strlen(glob);
            while (end > glob && !strchr("*?", end[-1]))
                end--;
            *array_push(search->patterns, search->pattern_count) =
                (struct pattern){ glob, end, decoy };
        }
    }
}

static int open_in_share(const struct share *share, const char *path, int flags)
{
    if (!share->folder)
        return open(fd_path(share->tree).text, (flags & ~O_NOFOLLOW) | O_CLOEXEC);
    return inroot_open(share->tree, path[strlen(share->path)] ? path + strlen(share->path) : "/",
                       flags, 0);
}

static bool holds_secret(const struct search *search, const char *path, const cJSON *decoy)
{
    const cJSON *signs = json_get(decoy, "holding");
    scoped_buf struct buf start = { 0 };

    if (!signs)
        return true;
    scoped_fd int fd = open_in_share(shares_find(search->shares, path), path,
                                     O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    (void)fd_read_all(fd, SNIFFED_BYTES, &start);
    json_each(sign, signs)
        if (slice_contains(buf_slice(&start), json_string(sign)))
            return true;
    return false;
}

/* The regular file that a link leads to, if it lies in a share. */
static char *follow_link(const struct search *search, const char *link)
{
    scoped_free char *path = xstrdup(link);

    for (int hops = 0; hops < MAX_LINK_HOPS; hops++) {
        const struct share *share = shares_find(search->shares, path);
        scoped_fd int fd = share ? open_in_share(share, path, O_PATH | O_NOFOLLOW) : -1;
        struct stat st;
        if (fd < 0 || share->system || fstat(fd, &st) < 0)
            return NULL;

        /* The kernel's own name for it has no linked folders on the way. */
        scoped_free char *inside = link_target(AT_FDCWD, fd_path(fd).text);
        scoped_free char *top = link_target(AT_FDCWD, fd_path(share->tree).text);
        scoped_free char *real =
            share->folder && path_within(inside, top)
                ? xformat("%s%s", share->path, inside + (str_eq(top, "/") ? 0 : strlen(top)))
                : xstrdup(path);
        if (S_ISREG(st.st_mode))
            return ptr_move(real);
        scoped_free char *target = link_target(fd, "");
        scoped_free char *parent = path_parent(real);
        if (!target)
            return NULL;
        free(path);
        path = path_resolve(parent, target);
    }
    return NULL;
}

static void check_file(struct search *search, const char *path, bool is_link)
{
    struct slice whole = slice_str(path);

    for (size_t i = 0; i < search->pattern_count; i++) {
        const struct pattern *pattern = &search->patterns[i];
        if (!slice_is(slice_tail(whole, strlen(pattern->end)), pattern->end) ||
            fnmatch(pattern->glob, strchr(pattern->glob, '/') ? path : path_name(path), 0) != 0)
            continue;
        /* Hiding only a link would leave the secret readable under its other name. */
        scoped_free char *file = is_link ? follow_link(search, path) : xstrdup(path);
        if (file && holds_secret(search, file, pattern->decoy)) {
            strmap_entry(&search->secrets, file)->value = (void *)pattern->decoy;
            return;
        }
    }
}

/* Published packages and build products: nothing of the user's, and most of the files. */
static bool is_skipped(const char *path)
{
    const char *name = path_name(path);
    return str_in(name, "node_modules", "site-packages", "dist-packages", "__pycache__") ||
           str_ends(path, "/.git/objects");
}

static int search_folder(struct search *search, const struct share *share, int parent,
                         const char *name, int depth)
{
    const char *path = buf_str(&search->path);
    scoped_folder DIR *folder = folder_open(parent, name);
    size_t len = search->path.len;

    if (str_eq(name, JOB_CACHE_NAME) ||
        (folder && depth > 0 &&
         faccessat(dirfd(folder), STATE_FOLDER_MARK, F_OK, AT_EACCESS) == 0)) {
        (void)strmap_add(&search->secrets, path);
        return 0;
    }
    if (!folder && errno == EACCES && depth > 0)
        (void)strmap_add(&search->secrets, path);
    else if (!folder && errno != ENOENT)
        return failure(search->err, errno, "cannot search %s for secret files: %m", path);
    if (!folder)
        return 0;
    if (depth > MAX_DEPTH)
        return failure(search->err, ELOOP, "%s is over %d folders deep", share->path, MAX_DEPTH);

    bool top_only = is_skipped(path);
    for (const struct dirent *entry; (entry = folder_next(folder));) {
        if (++search->entries > MAX_ENTRIES || search->secrets.count > MAX_SECRETS)
            return failure(
                search->err, E2BIG,
                "%s has over %d files or %d secret files; name a smaller folder with --dir",
                share->path, MAX_ENTRIES, MAX_SECRETS);
        buf_add_char(&search->path, '/');
        buf_add_str(&search->path, entry->d_name);
        path = buf_str(&search->path);
        if (entry->d_type == DT_REG || entry->d_type == DT_LNK)
            check_file(search, path, entry->d_type == DT_LNK);
        else if (entry->d_type == DT_DIR && !top_only &&
                 shares_find(search->shares, path) == share &&
                 search_folder(search, share, dirfd(folder), entry->d_name, depth + 1) < 0)
            return pass_on(search->err);
        buf_truncate(&search->path, len);
    }
    return 0;
}

static int search_from(struct search *search, const struct share *share, const char *path)
{
    scoped_fd int top = open_in_share(share, path, O_PATH | O_DIRECTORY | O_NOFOLLOW);
    if (top < 0 && share->system)
        return 0;
    buf_truncate(&search->path, 0);
    buf_add_str(&search->path, path);
    return search_folder(search, share, top, ".", share->system ? 1 : 0);
}

static int search_shares(struct search *search)
{
    for (size_t i = 0; i < search->shares->count; i++) {
        const struct share *share = &search->shares->items[i];
        if (!share->folder)
            check_file(search, share->path, false);
        else if (!share->system && search_from(search, share, share->path) < 0)
            return pass_on(search->err);
    }
    for (size_t i = 0; i < ARRAY_LEN(system_places); i++) {
        const struct share *share = shares_find(search->shares, system_places[i]);
        if (share && share->system && search_from(search, share, system_places[i]) < 0)
            return pass_on(search->err);
    }
    return 0;
}

int secrets_find(const struct shares *shares, const cJSON *decoys, secret_found *found,
                 void *context, struct error *err)
{
    struct search search = { .shares = shares, .err = err };
    scoped_strlist struct strlist paths = { 0 };

    scoped_json cJSON *data = decoys ? NULL : json_parse_builtin(decoy_files_json);
    compile_patterns(&search, decoys ? decoys : json_get(data, "decoys"));
    int result = search_shares(&search);
    strmap_each(entry, &search.secrets)
        strlist_add(&paths, entry->key);
    strlist_sort(&paths);
    for (size_t i = 0; result == 0 && i < paths.count; i++)
        result = found(context, paths.items[i], strmap_get(&search.secrets, paths.items[i]), err);

    for (size_t i = 0; i < search.pattern_count; i++)
        free(search.patterns[i].glob);
    free(search.patterns);
    strmap_free(&search.secrets);
    buf_free(&search.path);
    return result;
}
