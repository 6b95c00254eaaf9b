/* An entry is three parts: a line with the checksum, a line of JSON notes, and the body. */
#include "sandbox/net/gateway/cache.h"

#include <fcntl.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/fs/folder.h"
#include "sandbox/fs/inroot.h"

#define BLOCK_BYTES 512

struct digest digest_of(struct slice bytes)
{
    unsigned char sum[SHA256_DIGEST_LENGTH];
    struct digest digest;

    if (!SHA256(bytes.at, bytes.len, sum))
        abort();
    for (size_t i = 0; i < sizeof sum; i++)
        (void)snprintf(digest.hex + 2 * i, 3, "%02x", sum[i]);
    return digest;
}

void cache_entry_free(struct cache_entry *entry)
{
    json_drop(&entry->notes);
    buf_free(&entry->body);
}

/* It covers the name too, so that one entry can't stand in for another. */
static struct digest checksum(const char *name, struct slice notes, struct slice body)
{
    scoped_free char *parts = xformat("%s %s %s", name, digest_of(notes).hex, digest_of(body).hex);
    return digest_of(slice_str(parts));
}

bool cache_load(const struct cache *cache, const char *key, struct cache_entry *ret)
{
    struct digest name = digest_of(slice_str(key));
    scoped_buf struct buf file = { 0 };
    struct slice rest, sum, notes;
    struct error ignored;

    if (cache->folder < 0 || inroot_read(cache->folder, name.hex, cache->most_bytes, &file) < 0)
        return false;
    rest = buf_slice(&file);
    if (!slice_split(&rest, '\n', &sum) || !slice_split(&rest, '\n', &notes) ||
        !slice_is(sum, checksum(name.hex, notes, rest).hex) ||
        json_parse(notes, NULL, &ret->notes, &ignored) < 0)
        return false;
    buf_drop_front(&file, file.len - rest.len);
    ret->body = file;
    file = (struct buf){ 0 };
    (void)utimensat(cache->folder, name.hex, NULL, AT_SYMLINK_NOFOLLOW);
    return true;
}

struct held_file {
    char *name;
    size_t bytes;
    time_t used;
};

static int compare_use(const void *a, const void *b)
{
    const struct held_file *first = a, *second = b;
    return (first->used > second->used) - (first->used < second->used);
}

/* Files that a killed gateway left half written are counted and evicted like any other. */
static void evict(struct cache *cache, size_t room)
{
    scoped_folder DIR *folder = folder_open(cache->folder, ".");
    struct held_file *files = NULL;
    size_t count = 0, total = 0;
    struct stat st;

    for (const struct dirent *entry; (entry = folder_next(folder));) {
        if (entry->d_type != DT_REG ||
            strspn(entry->d_name, "0123456789abcdef") != sizeof(struct digest) - 1 ||
            fstatat(cache->folder, entry->d_name, &st, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        size_t bytes = (size_t)st.st_blocks * BLOCK_BYTES;
        *array_push(files, count) =
            (struct held_file){ xstrdup(entry->d_name), bytes, st.st_mtime };
        total += bytes;
    }
    if (count > 1)
        qsort(files, count, sizeof *files, compare_use);

    /* A quarter goes at once, so that a full cache isn't counted again for every entry. */
    size_t wanted = total + room > cache->most_bytes ? cache->most_bytes / 4 * 3 : SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        if (total + room > wanted && unlinkat(cache->folder, files[i].name, 0) == 0)
            total -= files[i].bytes;
        free(files[i].name);
    }
    free(files);
    cache->held_bytes = total;
}

void cache_store(struct cache *cache, const char *key, const cJSON *notes, struct slice body)
{
    struct digest name = digest_of(slice_str(key));
    scoped_free char *line = json_text(notes, JSON_COMPACT);
    size_t bytes = body.len + strlen(line) + 4 * KIB;
    unsigned long long unique;

    if (cache->folder < 0 || bytes > cache->most_bytes / 2 ||
        getrandom(&unique, sizeof unique, 0) != sizeof unique)
        return;
    if (cache->held_bytes == 0 || cache->held_bytes + bytes > cache->most_bytes)
        evict(cache, bytes);
    cache->held_bytes += bytes;

    scoped_free char *head =
        xformat("%s\n%s\n", checksum(name.hex, slice_str(line), body).hex, line);
    scoped_free char *draft = xformat("%s.%llx", name.hex, unique);
    scoped_fd int fd = openat(cache->folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0 && (fd_write_all(fd, slice_str(head)) < 0 || fd_write_all(fd, body) < 0 ||
                    renameat(cache->folder, draft, cache->folder, name.hex) < 0))
        (void)unlinkat(cache->folder, draft, 0);
}
