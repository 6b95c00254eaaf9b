#include "daemon/cli/plan/layout.h"

#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/cli/plan/text.h"

#define MAX_LINK_STEPS 40
#define FIRST_PERSON_UID 1000
#define MAX_HINTS 8

static void add_home(struct layout *layout, const char *path)
{
    scoped_free char *real = str_starts(path, "/") ? realpath(path, NULL) : NULL;
    if (real && !str_eq(real, "/"))
        strlist_add_once(&layout->homes, real);
}

void layout_init(struct layout *layout, struct job *job, struct strlist *hints)
{
    *layout = (struct layout){ .job = job, .hints = hints };
    const struct passwd *self = getpwuid(geteuid());
    const char *home = str_starts(getenv("HOME"), "/") ? getenv("HOME") : NULL;
    if (home || self)
        layout->home = path_resolve("/", home ? home : self->pw_dir);
    add_home(layout, home);
    add_home(layout, self ? self->pw_dir : NULL);

    /* The file itself, since listing a directory service's users can take minutes. */
    FILE *users = fopen("/etc/passwd", "re");
    for (const struct passwd *user; users && (user = fgetpwent(users));)
        if (user->pw_uid >= FIRST_PERSON_UID)
            add_home(layout, user->pw_dir);
    if (users)
        (void)fclose(users);
}

void layout_free(struct layout *layout)
{
    strlist_free(&layout->homes);
    free(layout->home);
}

static const char *below(const char *path, const char *folder)
{
    return path_within(path, folder) ? path + strlen(folder) : NULL;
}

static const char *why_never(const struct layout *layout, const char *path)
{
    strlist_each(home, &layout->homes) {
        if (str_eq(path, home))
            return "is a home folder";
        if (path_within(home, path))
            return "holds a home folder";
        if (str_eq(below(path, home), "/.local"))
            return "holds the private data of many programs";
    }
    if (strstr(path, "/" JOB_CACHE_NAME))
        return "belongs to the download cache";
    return job_mount_is_forbidden(path) ? "belongs to the system" : NULL;
}

static bool is_secret_store(const char *in_home)
{
    static const char *const stores[] = {
        "/.ssh",       "/.gnupg",          "/.aws",     "/.azure",
        "/.kube",      "/.docker",         "/.mozilla", "/.config/gcloud",
        "/.config/gh", "/.password-store", "/.pki",     "/.local/share/keyrings",
    };
    for (size_t i = 0; i < ARRAY_LEN(stores); i++)
        if (path_within(in_home, stores[i]))
            return true;
    return false;
}

static bool is_shared_folder(const char *path)
{
    scoped_free char *parent = path_parent(path);
    scoped_free char *temporary = getenv("TMPDIR") ? realpath(getenv("TMPDIR"), NULL) : NULL;
    return str_eq(path, temporary) || str_in(parent, "/home", "/usr", "/usr/local", "/var") ||
           str_in(path, "/opt", "/srv", "/mnt", "/media", "/boot", "/nix");
}

bool layout_may_infer(const struct layout *layout, const char *path)
{
    strlist_each(home, &layout->homes) {
        const char *in_home = below(path, home);
        if (is_secret_store(in_home) ||
            str_in(in_home, "/.config", "/.cache", "/.cargo", "/bin", "/.local/bin", "/.local/lib",
                   "/.local/share", "/.local/state"))
            return false;
    }
    return !why_never(layout, path) && !is_shared_folder(path);
}

char *link_target(const char *path)
{
    char target[PATH_MAX];
    ssize_t len = readlink(path, target, sizeof target);
    return len > 0 ? xstrndup(target, (size_t)len) : NULL;
}

static void add_link(struct job *job, const char *path, const char *target)
{
    for (size_t i = 0; i < job->link_count; i++)
        if (str_eq(job->links[i].path, path))
            return;
    *array_push(job->links, job->link_count) = (struct job_link){ xstrdup(path), xstrdup(target) };
}

/* Resolves `path` from `folder`, which has no links, as the kernel does. */
static char *follow(struct job *job, const char *folder, const char *path, int *steps)
{
    char *at = xstrdup(path[0] == '/' ? "/" : folder);
    scoped_strlist struct strlist names = { 0 };
    split_words(path, "/", &names);
    strlist_each(name, &names) {
        scoped_free char *from = at;
        at = path_resolve(from, name);
        scoped_free char *target = link_target(at);
        if (target && ++*steps <= MAX_LINK_STEPS) {
            add_link(job, at, target);
            free(at);
            at = follow(job, from, target, steps);
        }
    }
    return at;
}

void layout_keep_links(struct layout *layout, const char *path)
{
    int steps = 0;
    free(follow(layout->job, "/", path, &steps));
}

static void add_mount(struct layout *layout, const char *path, const char *real,
                      enum mount_role role)
{
    struct job *job = layout->job;
    layout_keep_links(layout, path);
    *array_push(job->mounts, job->mount_count) = (struct job_mount){ xstrdup(real), role, -1 };
}

bool layout_infer(struct layout *layout, const char *path, enum mount_role role)
{
    scoped_free char *real = realpath(path, NULL);
    if (!real || !layout_may_infer(layout, real))
        return false;
    if (!is_folder(real, NULL) && (role != MOUNT_RUNTIME || !is_file(real, NULL)))
        return false;
    add_mount(layout, path, real, role);
    return true;
}

int layout_mount(struct layout *layout, const char *path, enum mount_role role, struct error *err)
{
    scoped_free char *real = realpath(path, NULL);
    if (!real)
        return failure(err, errno, "%s: %m", path);
    const char *why = why_never(layout, real);
    if (why)
        return failure(err, EPERM,
                       "%s %s, so it is never mounted; use a folder with only what the "
                       "server needs",
                       real, why);
    if (role == MOUNT_PROJECT && !is_folder(real, NULL))
        return failure(err, ENOTDIR, "%s is not a folder", real);
    if (access(real, is_folder(real, NULL) ? X_OK : R_OK) < 0)
        return failure(err, errno, "%s: %m", real);
    add_mount(layout, path, real, role);
    return 0;
}

static bool is_always_there(const char *path)
{
    scoped_free char *top = xstrndup(path, 1 + strcspn(path + 1, "/"));
    return str_in(top, "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32");
}

bool layout_covers(const struct layout *layout, const char *path)
{
    for (size_t i = 0; i < layout->job->mount_count; i++)
        if (path_within(path, layout->job->mounts[i].path))
            return true;
    return is_always_there(path);
}

const char *layout_project(const struct layout *layout)
{
    for (size_t i = 0; i < layout->job->mount_count; i++)
        if (layout->job->mounts[i].role == MOUNT_PROJECT)
            return layout->job->mounts[i].path;
    return NULL;
}

void layout_hint_mount(struct layout *layout, const char *path)
{
    scoped_free char *hint =
        xformat("%s is not in the sandbox; if the server needs it, add --mount %s", path, path);
    if (layout->hints->count < MAX_HINTS && !why_never(layout, path))
        strlist_add_once(layout->hints, hint);
}

/* A folder sorts before what it holds. At one path, the role that allows most comes first. */
static int compare_mounts(const void *a, const void *b)
{
    const struct job_mount *first = a, *second = b;
    int order = strcmp(first->path, second->path);
    return order ? order : (int)first->role - (int)second->role;
}

/* Only the project, and what the user wants read-only within a writable folder, are nested. */
static bool is_needed(const struct layout *layout, const struct job_mount *mount)
{
    if (mount->role == MOUNT_PROJECT)
        return true;
    for (size_t i = layout->job->mount_count; i-- > 0;) {
        const struct job_mount *outer = &layout->job->mounts[i];
        if (path_within(mount->path, outer->path))
            return mount->role == MOUNT_EXTRA && !str_eq(mount->path, outer->path) &&
                   (outer->role == MOUNT_PROJECT || outer->role == MOUNT_PACKAGES);
    }
    return !is_always_there(mount->path);
}

static void drop_needless(struct layout *layout)
{
    struct job *job = layout->job;
    size_t mounts = job->mount_count, links = job->link_count;
    if (mounts > 1)
        qsort(job->mounts, mounts, sizeof *job->mounts, compare_mounts);
    job->mount_count = job->link_count = 0;
    for (size_t i = 0; i < mounts; i++) {
        if (is_needed(layout, &job->mounts[i]))
            job->mounts[job->mount_count++] = job->mounts[i];
        else
            free(job->mounts[i].path);
    }
    for (size_t i = 0; i < links; i++) {
        struct job_link link = job->links[i];
        if (!layout_covers(layout, link.path) && !job_link_is_forbidden(link.path)) {
            job->links[job->link_count++] = link;
        } else {
            free(link.path);
            free(link.target);
        }
    }
}

int layout_finish(struct layout *layout, struct error *err)
{
    drop_needless(layout);
    for (size_t i = 0; i < layout->job->mount_count && i < JOB_MAX_MOUNTS; i++) {
        struct job_mount *mount = &layout->job->mounts[i];
        mount->fd = open(mount->path, O_PATH | O_CLOEXEC | O_NOFOLLOW);
        if (mount->fd < 0)
            return failure(err, errno, "cannot open %s: %m", mount->path);
    }
    return 0;
}
