#include "daemon/cli/baseline_file.h"

#include "daemon/cli/replace.h"
#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/baseline.h"
#include "proto/textfile.h"

static int ask_for_new(struct options *options, struct error *err)
{
    if (options->command == COMMAND_SUBMIT)
        return failure(err, EINVAL, "submit only compares; create or update %s with audit",
                       options->baseline);
    options->job.pins_baseline = true;
    return replace_check(options->baseline, err);
}

int baseline_file_attach(struct options *options, struct error *err)
{
    const char *path = options->baseline;
    scoped_buf struct buf text = { 0 };
    scoped_json cJSON *baseline = NULL;

    if (options->batch.is_member) {
        options->job.pins_baseline = true;
        return 0;
    }
    if (!path)
        return options->update_baseline ? failure(err, EINVAL, "--update-baseline needs --baseline")
                                        : 0;
    if (options->update_baseline || (access(path, F_OK) < 0 && errno == ENOENT))
        return ask_for_new(options, err);
    if (textfile_read(path, BASELINE_MAX_BYTES, &text, err) < 0)
        return pass_on(err);
    if (baseline_parse(buf_slice(&text), &baseline, err) < 0)
        return failure_in(err,
                          "the baseline %s can't be used, and is left as it is "
                          "(--update-baseline replaces it)",
                          path);
    return memfile_create(buf_slice(&text), &options->job.files[JOB_FILE_BASELINE], err);
}

static int hand_to_batch(int fd, int batch, struct error *err)
{
    scoped_buf struct buf text = { 0 };

    if (memfile_read(fd, BASELINE_MAX_BYTES, &text, err) < 0)
        return pass_on(err);
    int result = fd_write_all(batch, buf_slice(&text));
    return result < 0 ? failure(err, -result, "cannot keep the definitions: %s", strerror(-result))
                      : 0;
}

int baseline_file_save(const struct options *options, int fd, struct error *err)
{
    if (options->batch.is_member)
        return fd < 0 ? 0 : hand_to_batch(fd, options->batch.definitions, err);
    return replace_with_result(options->baseline, "baseline", fd, BASELINE_MAX_BYTES, err);
}
