#include "sandbox/trace/witness.h"

#include <fcntl.h>
#include <sys/inotify.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/strmap.h"
#include "sandbox/fs/inroot.h"

struct watch {
    const char *path;
    int descriptor;
    int file;     /* opened before the watch was set */
    int named_by; /* the process that last opened it by this very path */
    struct sighting {
        int launch, call, process;
        enum phase phase;
    } last;
};

struct witness {
    struct evidence_log *log;
    int fd, last_opener;
    struct event *readable;
    struct strmap watches;
};

static void record(struct witness *witness, struct watch *watch)
{
    struct evidence_log *log = witness->log;
    struct sighting now = { log->launch, log->call,
                            watch->named_by ? watch->named_by : witness->last_opener, log->phase };

    watch->named_by = 0;
    if (memcmp(&now, &watch->last, sizeof now) == 0)
        return;
    watch->last = now;
    cJSON *event = evidence_event(log, "witness", now.process);
    json_put_string(event, "path", watch->path);
    evidence_write(log, event);
}

void witness_flush(struct witness *witness)
{
    /* Events on a watched file carry no name, so they all have one size. */
    struct inotify_event events[256];
    ssize_t len = witness->fd < 0 ? 0 : read(witness->fd, events, sizeof events);

    for (size_t i = 0; len > 0 && i < (size_t)len / sizeof *events; i++) {
        if (events[i].mask & IN_Q_OVERFLOW)
            evidence_gap(witness->log, "decoy opens", "the kernel's queue of them overflowed");
        strmap_each(entry, &witness->watches) {
            struct watch *watch = entry->value;
            if (watch->descriptor == events[i].wd && (events[i].mask & IN_OPEN))
                record(witness, watch);
        }
    }
}

static void on_readable(evutil_socket_t fd, short what, void *witness)
{
    (void)fd;
    (void)what;
    witness_flush(witness);
}

static bool add_watch(struct witness *witness, int root, const char *path)
{
    struct strmap_entry *entry = strmap_entry(&witness->watches, path);
    struct watch *watch = entry->value = xcalloc(1, sizeof *watch);

    watch->path = entry->key;
    watch->file = inroot_open(root, path, O_RDONLY | O_NOFOLLOW, 0);
    watch->descriptor = inotify_add_watch(witness->fd, fd_path(watch->file).text, IN_OPEN);
    return watch->descriptor >= 0;
}

struct witness *witness_start(struct event_base *loop, struct evidence_log *log, int root,
                              const struct strlist *decoys)
{
    struct witness *witness = xcalloc(1, sizeof *witness);
    witness->log = log;
    witness->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);

    bool whole = witness->fd >= 0;
    for (size_t i = 0; whole && i < decoys->count; i++)
        whole = add_watch(witness, root, decoys->items[i]);
    if (!whole)
        evidence_weakened(log, "decoy witness",
                          "inotify failed (%m), so a decoy opened through a link may go unseen; "
                          "raise fs.inotify.max_user_instances and max_user_watches");
    if (witness->fd >= 0) {
        witness->readable =
            event_new(loop, witness->fd, EV_READ | EV_PERSIST, on_readable, witness);
        (void)event_add(witness->readable, NULL);
    }
    return witness;
}

void witness_note_open(struct witness *witness, const char *path, int process)
{
    struct watch *watch = strmap_get(&witness->watches, path);

    /* What is queued belongs to earlier opens. */
    if (witness->last_opener != process)
        witness_flush(witness);
    witness->last_opener = process;
    if (watch)
        watch->named_by = process;
}

int witness_held_file(const struct witness *witness, const struct stat *file)
{
    strmap_each(entry, &witness->watches) {
        const struct watch *watch = entry->value;
        struct stat st;
        if (fstat(watch->file, &st) == 0 && st.st_dev == file->st_dev && st.st_ino == file->st_ino)
            return watch->file;
    }
    return -1;
}

static void free_watch(void *watch)
{
    fd_drop(&((struct watch *)watch)->file);
    free(watch);
}

void witness_stop(struct witness *witness)
{
    if (witness && witness->readable)
        event_free(ptr_move(witness->readable));
}

void witness_free(struct witness *witness)
{
    if (!witness)
        return;
    witness_stop(witness);
    fd_drop(&witness->fd);
    strmap_free_values(&witness->watches, free_watch);
    free(witness);
}
