#include "daemon/cli/batch/folder.h"

#include <ctype.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/cli/plan/files.h"
#include "daemon/cli/replace.h"
#include "policy/batch/record.h"
#include "policy/report.h"
#include "proto/textfile.h"

#define LONGEST_STEM 60

/* The number keeps names apart, so the rest can lose all that a path or a shell would mind. */
static char *file_stem(size_t position, const char *name)
{
    struct buf stem = { 0 };

    buf_printf(&stem, "%03zu-", position + 1);
    for (; *name && stem.len < LONGEST_STEM; name++)
        if (isalnum((unsigned char)*name) || stem.data[stem.len - 1] != '-')
            buf_add_char(&stem, (char)(isalnum((unsigned char)*name) ? *name : '-'));
    buf_truncate(&stem, stem.len - str_ends(stem.data, "-"));
    return buf_take(&stem);
}

char *folder_for_evidence(const char *folder, size_t position, const char *name, size_t run)
{
    scoped_free char *stem = file_stem(position, name);
    return run ? xformat("%s/%s.%zu", folder, stem, run + 1) : xformat("%s/%s", folder, stem);
}

/* Shards may share a folder, so their files have names of their own. */
static char *shard_file(const char *folder, const char *kind, const cJSON *record)
{
    return xformat("%s/%s-%lld-of-%lld.json", folder, kind,
                   (long long)json_get_int(record, "shard", 0),
                   (long long)json_get_int(record, "shards", 1));
}

int folder_prepare(const char *folder, const cJSON *record, struct error *err)
{
    scoped_free char *inner = xformat("%s/servers/", folder);
    scoped_free char *path = record ? shard_file(folder, "shard", record) : NULL;

    replace_make_folders(inner);
    if (access(inner, W_OK | X_OK) < 0)
        return failure(err, errno, "cannot write in %s: %m", folder);
    if (path && unlink(path) < 0 && errno != ENOENT)
        return failure(err, errno, "cannot remove %s: %m", path);
    return 0;
}

static int save_json(const char *path, const cJSON *value, unsigned style, struct error *err)
{
    scoped_buf struct buf text = { 0 };

    json_print(&text, value, style);
    buf_add_char(&text, '\n');
    return replace_file(path, buf_slice(&text), err);
}

int folder_save(const char *folder, const cJSON *record, const cJSON *batch, bool with_record,
                struct error *err)
{
    const cJSON *result = json_first(json_get(record, "results"));
    scoped_free char *own = shard_file(folder, "shard", record);
    scoped_free char *whole = json_get(batch, "shard") ? shard_file(folder, "report", record)
                                                       : xformat("%s/report.json", folder);

    for (const cJSON *server = json_first(json_get(batch, "servers")); server && result;
         server = server->next, result = result->next) {
        scoped_free char *stem =
            file_stem((size_t)json_get_int(result, "position", 0), json_get_string(server, "name"));
        scoped_free char *path = xformat("%s/servers/%s.json", folder, stem);
        if (save_json(path, json_get(server, "report"), JSON_INDENTED, err) < 0)
            return pass_on(err);
    }
    if (save_json(whole, batch, JSON_INDENTED, err) < 0)
        return pass_on(err);
    return with_record ? save_json(own, record, JSON_COMPACT, err) : 0;
}

int folder_read_records(const char *folder, cJSON *records, struct error *err)
{
    scoped_strlist struct strlist paths = { 0 };

    find_matches(folder, "shard-*-of-*.json", &paths);
    strlist_each(path, &paths) {
        scoped_buf struct buf text = { 0 };
        cJSON *record = NULL;
        if (!is_file(path, NULL))
            return failure(err, EINVAL, "%s is not a regular file", path);
        if (textfile_read(path, RECORD_MAX_BYTES, &text, err) < 0)
            return pass_on(err);
        if (record_parse(buf_slice(&text), &record, err) < 0)
            return failure_in(err, "%s can't be merged", path);
        json_put_string(json_put(records, NULL, record), "source", path);
    }
    return 0;
}
