#include "daemon/cli/evidence_folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "daemon/cli/replace.h"
#include "daemon/common/process.h"
#include "proto/base/fd.h"
#include "proto/textfile.h"

#define EVENTS "events.jsonl"
#define MOST_BYTES ((size_t)5 << 30)

static const struct {
    const char *attachment, *file;
} parts[] = { { "events", EVENTS }, { "capture", "capture.pcap" }, { "keys", "keys.log" } };

int evidence_folder_prepare(struct options *options, struct error *err)
{
    scoped_free char *events = xformat("%s/" EVENTS, options->evidence);

    replace_make_folders(events);
    options->job.keeps_evidence = true;
    return replace_check(events, err);
}

/* A file from an earlier audit must not pass for this one's. */
static int save_part(const char *path, int fd, struct error *err)
{
    if (fd >= 0)
        return replace_with_memfile(path, fd, MOST_BYTES, err);
    return unlink(path) < 0 && errno != ENOENT ? failure(err, errno, "cannot remove %s: %m", path)
                                               : 0;
}

int evidence_folder_save(const struct options *options, const struct frame *result,
                         struct error *err)
{
    if (frame_result_file(result, "events") < 0)
        return failure(err, ENODATA, "there is no evidence to keep in %s: %s", options->evidence,
                       json_get_string(result->json, "unkept") ?: "the audit left none");
    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        scoped_free char *path = xformat("%s/%s", options->evidence, parts[i].file);
        if (save_part(path, frame_result_file(result, parts[i].attachment), err) < 0)
            return failure_in(err, "the evidence was not kept");
    }
    if (json_get_bool(result->json, "withheld"))
        process_complain("the server held a real secret, so %s has no payloads, capture or keys",
                         options->evidence);
    return 0;
}

int evidence_folder_attach(struct options *options, struct error *err)
{
    struct stat st;
    bool is_file = stat(options->id, &st) == 0 && !S_ISDIR(st.st_mode);
    scoped_free char *path = is_file ? xstrdup(options->id) : xformat("%s/" EVENTS, options->id);
    scoped_buf struct buf text = { 0 };

    if (textfile_read(path, MOST_BYTES, &text, err) < 0)
        return pass_on(err);
    return memfile_create(buf_slice(&text), &options->job.files[JOB_FILE_EVIDENCE], err);
}
