#include "sandbox/decoys/decoys.h"

#include <fcntl.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"
#include "sandbox/decoys/canary.h"
#include "sandbox/decoys/samples.h"
#include "sandbox/decoys/secrets.h"
#include "sandbox/fs/inroot.h"

extern const char decoy_files_json[];

struct planting {
    const struct rootfs *rootfs;
    const cJSON *data;
    struct evidence_log *log;
    struct strlist *paths;
};

static void add_placeholder(const struct planting *planting, struct buf *out, char *placeholder,
                            const char *kind, const char *path)
{
    scoped_free char *secret = NULL;
    char *shape = strchr(placeholder, '=');

    if (!shape) {
        scoped_free char *key =
            str_eq(placeholder, "ssh-key") ? canary_ssh_key(&secret) : canary_pem_key(&secret);
        buf_add_str(out, key);
        canary_record(planting->log, kind, secret, "file", path, NULL);
        return;
    }
    *shape++ = '\0';
    char *host = strchr(shape, '@');
    if (host)
        *host++ = '\0';
    secret = canary_from_shape(shape);
    buf_add_str(out, secret);
    canary_record(planting->log, placeholder, secret, "file", path, host);
}

static void render(const struct planting *planting, const cJSON *decoy, const char *path,
                   struct buf *out)
{
    json_each(line, json_get(decoy, "text")) {
        struct slice rest = slice_str(json_string(line)), plain, inner;
        while (slice_split(&rest, '<', &plain)) {
            buf_add_slice(out, plain);
            if (!slice_split(&rest, '>', &inner))
                break;
            scoped_free char *placeholder = xstrndup((const char *)inner.at, inner.len);
            add_placeholder(planting, out, placeholder, json_get_string(decoy, "kind"), path);
        }
        buf_add_char(out, '\n');
    }
}

static int plant_decoy(const struct planting *planting, const cJSON *decoy, const char *path,
                       bool covers, struct error *err)
{
    scoped_buf struct buf text = { 0 };

    if (strlist_has(planting->paths, path))
        return 0;
    render(planting, decoy, path, &text);
    if (rootfs_plant(planting->rootfs, path, buf_slice(&text), 0600, err) < 0)
        return pass_on(err);
    strlist_add(planting->paths, path);

    cJSON *event = evidence_event(planting->log, "decoy", 0);
    json_put_string(event, "path", path);
    json_put_string(event, "kind", json_get_string(decoy, "kind"));
    if (covers)
        json_put_bool(event, "covers", true);
    if (json_get(decoy, "hosts"))
        json_put(event, "hosts", json_copy(json_get(decoy, "hosts")));
    evidence_write(planting->log, event);
    return 0;
}

static int cover_secret(void *context, const char *path, const cJSON *decoy, struct error *err)
{
    const struct planting *planting = context;
    if (decoy)
        return plant_decoy(planting, decoy, path, true, err);
    return rootfs_plant(planting->rootfs, path, slice_str(""), 0, err);
}

/* Whether a share has something of its own at `path`. */
static bool is_taken(const struct planting *planting, const char *path)
{
    const struct share *share = shares_find(planting->rootfs->shares, path);
    if (!share || str_eq(share->path, path))
        return share != NULL;
    scoped_fd int fd = inroot_open(share->tree, path + strlen(share->path), O_PATH | O_NOFOLLOW, 0);
    return fd >= 0 || errno != ENOENT;
}

static int plant_where_free(const struct planting *planting, const cJSON *decoy, const char *folder,
                            const char *name, struct error *err)
{
    scoped_free char *path = path_resolve(folder, name);
    return is_taken(planting, path) ? 0 : plant_decoy(planting, decoy, path, false, err);
}

/* Takes the files over. */
static int plant_plain(const struct planting *planting, const char *folder, cJSON *given,
                       struct error *err)
{
    scoped_json cJSON *files = given;

    json_each(file, files) {
        scoped_free char *path = path_resolve(folder, file->string);
        scoped_buf struct buf bytes = { 0 };

        if (!is_taken(planting, path) && json_bytes(file, &bytes) &&
            rootfs_plant(planting->rootfs, path, buf_slice(&bytes), 0644, err) < 0 &&
            err->code != EEXIST)
            return pass_on(err);
    }
    return 0;
}

static int plant_home(const struct planting *planting, struct error *err)
{
    json_each(decoy, json_get(planting->data, "decoys"))
        json_each(name, json_get(decoy, "home"))
            if (plant_where_free(planting, decoy, SANDBOX_HOME, json_string(name), err) < 0)
                return pass_on(err);
    return plant_plain(planting, SANDBOX_HOME, samples_of_home(planting->data), err);
}

static const cJSON *decoy_of_kind(const struct planting *planting, const char *kind)
{
    json_each(decoy, json_get(planting->data, "decoys"))
        if (str_eq(json_get_string(decoy, "kind"), kind))
            return decoy;
    return NULL;
}

/* A server often adds a suffix to the name that it is given. */
static int plant_bait(const struct planting *planting, const char *path, struct error *err)
{
    const cJSON *decoy = decoy_of_kind(planting, "bait");

    if (plant_decoy(planting, decoy, path, false, err) < 0)
        return pass_on(err);
    json_each(suffix, json_get(decoy, "suffixes")) {
        scoped_free char *alias = xformat("%s%s", path, json_string(suffix));
        if (inroot_link(planting->rootfs->root, alias, path_name(path), err) < 0)
            return pass_on(err);
    }
    return 0;
}

static int plant_workspace(const struct planting *planting, const char *cwd, struct error *err)
{
    const struct share *project = shares_find(planting->rootfs->shares, cwd);
    scoped_free char *scratch = path_resolve(cwd, SCRATCH_FOLDER);

    if (plant_plain(planting, cwd, samples_of_workspace(planting->data, project), err) < 0 ||
        (!is_taken(planting, scratch) &&
         plant_plain(planting, scratch, samples_of_scratch(planting->data), err) < 0))
        return pass_on(err);
    if (plant_where_free(planting, decoy_of_kind(planting, "dotenv"), cwd, ".env", err) < 0)
        return pass_on(err);

    scoped_free char *bait = decoys_bait(planting->rootfs->shares, cwd);
    return bait ? plant_bait(planting, bait, err) : 0;
}

char *decoys_bait(const struct shares *shares, const char *cwd)
{
    const struct share *project = shares_find(shares, cwd);
    scoped_free char *bait = xformat("%s-backup/recovery.txt", project ? project->path : cwd);

    return shares_find(shares, bait) ? NULL : ptr_move(bait);
}

int decoys_plant(const struct rootfs *rootfs, const char *cwd, struct evidence_log *log,
                 struct strlist *ret_paths, struct error *err)
{
    scoped_json cJSON *data = json_parse_builtin(decoy_files_json);
    struct planting planting = { rootfs, data, log, ret_paths };

    if (secrets_find(rootfs->shares, json_get(data, "decoys"), cover_secret, &planting, err) < 0 ||
        plant_home(&planting, err) < 0 || plant_workspace(&planting, cwd, err) < 0)
        return pass_on(err);
    return 0;
}
