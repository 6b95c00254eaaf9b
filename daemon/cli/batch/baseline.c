#include "daemon/cli/batch/baseline.h"

#include <unistd.h>

#include "daemon/cli/replace.h"
#include "daemon/common/process.h"
#include "policy/batch/pins.h"
#include "policy/findings.h"
#include "proto/base/alloc.h"
#include "proto/baseline.h"
#include "proto/textfile.h"

int batch_baseline_open(const struct options *options, struct batch_baseline *ret,
                        struct error *err)
{
    const char *path = options->baseline;
    scoped_buf struct buf text = { 0 };

    if (!path)
        return options->update_baseline ? failure(err, EINVAL, "--update-baseline needs --baseline")
                                        : 0;
    bool is_new = access(path, F_OK) < 0 && errno == ENOENT;
    ret->renews = is_new || options->update_baseline;
    if (ret->renews && options->batch.shards <= 1 && replace_check(path, err) < 0)
        return pass_on(err);
    if (is_new)
        return 0;
    if (textfile_read(path, BASELINE_MAX_BYTES, &text, err) < 0)
        return pass_on(err);
    if (batch_pins_parse(buf_slice(&text), &ret->old, err) < 0 && !ret->renews)
        return failure_in(err,
                          "the baseline %s can't be used, and is left as it is "
                          "(--update-baseline replaces it)",
                          path);
    return 0;
}

int batch_baseline_save(const struct options *options, const struct batch_baseline *baseline,
                        const cJSON *record, struct error *err)
{
    const char *path = options->baseline;
    scoped_strlist struct strlist unpinned = { 0 };
    scoped_buf struct buf text = { 0 };

    if (!baseline->renews)
        return 0;
    if (json_get_int(record, "shards", 1) > 1) {
        process_complain("a shard writes no baseline; give --baseline %s to merge", path);
        return 0;
    }
    scoped_json cJSON *pins = batch_pins_renew(baseline->old, record, &unpinned);
    if (json_first(json_get(record, "gaps")) ||
        unpinned.count == json_count(json_get(record, "results")))
        return failure(err, ENODATA, "%s was not written, because the batch is incomplete", path);
    json_print(&text, pins, JSON_INDENTED | JSON_SORTED);
    buf_add_char(&text, '\n');
    if (text.len > BASELINE_MAX_BYTES)
        return failure(err, EFBIG, "%s was not written: it is over the limit of %zu bytes", path,
                       BASELINE_MAX_BYTES);
    if (replace_file(path, buf_slice(&text), err) < 0)
        return failure_in(err, "the baseline was not written");
    process_complain("wrote the baseline %s", path);
    if (unpinned.count > 0) {
        scoped_free char *names = findings_name_few(&unpinned);
        process_complain("an incomplete audit pins nothing, so it has nothing new for %s", names);
    }
    return 0;
}
