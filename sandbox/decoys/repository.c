#include "sandbox/decoys/repository.h"

#include <arpa/inet.h>
#include <openssl/sha.h>
#include <zlib.h>

#include "proto/base/alloc.h"
#include "proto/workspace.h"

#define SIGNATURE "dev <dev@sample.example> 1705320000 +0000"
#define FILE_MODE 0100644
#define INDEX_VERSION 2
#define INDEX_ALIGNMENT 8

/* It is its own remote, so that fetching and pushing work and name no host. */
static const char config[] = "[core]\n\trepositoryformatversion = 0\n\tbare = false\n"
                             "[remote \"origin\"]\n\turl = .\n"
                             "\tfetch = +refs/heads/*:refs/remotes/origin/*\n"
                             "[branch \"main\"]\n\tremote = origin\n\tmerge = refs/heads/main\n";

struct object_id {
    uint8_t bytes[SHA_DIGEST_LENGTH];
    char hex[2 * SHA_DIGEST_LENGTH + 1];
};

static struct object_id id_of(const struct buf *content)
{
    static const char digits[] = "0123456789abcdef";
    struct object_id id = { 0 };

    (void)SHA1(buf_slice(content).at, content->len, id.bytes);
    for (size_t i = 0; i < sizeof id.bytes; i++) {
        id.hex[2 * i] = digits[id.bytes[i] >> 4];
        id.hex[2 * i + 1] = digits[id.bytes[i] & 0xF];
    }
    return id;
}

static struct object_id put_object(cJSON *out, const char *type, struct slice content)
{
    scoped_buf struct buf object = { 0 }, packed = { 0 };

    buf_printf(&object, "%s %zu", type, content.len);
    buf_add_char(&object, '\0');
    buf_add_slice(&object, content);
    uLongf length = compressBound(object.len);
    if (compress((Bytef *)buf_reserve(&packed, length), &length, buf_slice(&object).at,
                 object.len) != Z_OK)
        abort(); /* out of memory */
    buf_grew(&packed, length);

    struct object_id id = id_of(&object);
    scoped_free char *path = xformat(".git/objects/%.2s/%s", id.hex, id.hex + 2);
    if (!json_get(out, path))
        json_put_bytes(out, path, buf_slice(&packed));
    return id;
}

static void add_be32(struct buf *out, size_t number)
{
    uint32_t bytes = htonl((uint32_t)number);
    buf_add(out, &bytes, sizeof bytes);
}

/* With no times or inode to go by, git compares the contents. */
static void add_index_entry(struct buf *entries, const cJSON *file, const struct object_id *id)
{
    const size_t fields[] = { 0, 0, 0, 0, 0, 0, FILE_MODE, 0, 0, strlen(json_string(file)) };
    uint16_t name_length = htons((uint16_t)strlen(file->string));

    for (size_t i = 0; i < ARRAY_LEN(fields); i++)
        add_be32(entries, fields[i]);
    buf_add(entries, id->bytes, sizeof id->bytes);
    buf_add(entries, &name_length, sizeof name_length);
    buf_add_str(entries, file->string);
    do
        buf_add_char(entries, '\0');
    while (entries->len % INDEX_ALIGNMENT != 0);
}

static void put_index(cJSON *out, const struct buf *entries, size_t count)
{
    scoped_buf struct buf index = { 0 };

    buf_add_str(&index, "DIRC");
    add_be32(&index, INDEX_VERSION);
    add_be32(&index, count);
    buf_add_slice(&index, buf_slice(entries));
    struct object_id checksum = id_of(&index);
    buf_add(&index, checksum.bytes, sizeof checksum.bytes);
    json_put_bytes(out, ".git/index", buf_slice(&index));
}

cJSON *repository_files(const cJSON *files)
{
    scoped_free const cJSON **sorted = json_sorted_members(files);
    scoped_buf struct buf tree = { 0 }, entries = { 0 };
    cJSON *out = json_new_object();
    size_t count = 0;

    for (const cJSON **file = sorted; *file; file++) {
        if (strchr((*file)->string, '/'))
            continue;
        struct object_id blob = put_object(out, "blob", slice_str(json_string(*file)));
        buf_printf(&tree, "%o %s", FILE_MODE, (*file)->string);
        buf_add_char(&tree, '\0');
        buf_add(&tree, blob.bytes, sizeof blob.bytes);
        add_index_entry(&entries, *file, &blob);
        count++;
    }
    scoped_free char *commit =
        xformat("tree %s\nauthor " SIGNATURE "\ncommitter " SIGNATURE "\n\nAdd the notes\n",
                put_object(out, "tree", buf_slice(&tree)).hex);
    scoped_free char *head = xformat("%s\n", put_object(out, "commit", slice_str(commit)).hex);

    put_index(out, &entries, count);
    json_put_string(out, ".git/refs/heads/main", head);
    json_put_string(out, ".git/HEAD", "ref: refs/heads/main\n");
    json_put_string(out, ".git/config", config);
    json_put_string(out, ".git/info/exclude", "/" SCRATCH_FOLDER "/\n");
    return out;
}
