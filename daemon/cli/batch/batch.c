/* The commands `batch` and `merge`. Each comes to a record, and the rest is the same for both. */
#include "daemon/cli/batch/batch.h"

#include "daemon/cli/batch/baseline.h"
#include "daemon/cli/batch/child.h"
#include "daemon/cli/batch/folder.h"
#include "daemon/cli/batch/plan.h"
#include "daemon/cli/batch/pool.h"
#include "daemon/cli/batch/sources.h"
#include "daemon/cli/batch/target.h"
#include "daemon/cli/inputs.h"
#include "daemon/common/process.h"
#include "policy/batch/record.h"
#include "policy/batch/text.h"
#include "proto/base/alloc.h"

static int list_only(const struct options *options, struct display *display)
{
    scoped_roster struct roster roster = { 0 };
    scoped_json cJSON *record = record_new(sources_read(options, &roster), options->batch.shard,
                                           options->batch.shards ?: 1, NULL);
    const cJSON *plan = json_get(record, "plan");
    scoped_json cJSON *listing = json_new_object();
    scoped_buf struct buf text = { 0 };
    bool faulty = json_first(json_get(plan, "incomplete"));
    int64_t position = 0;

    /* Nothing was audited, so the verdict is no pass. */
    json_put_int(listing, "schemaVersion", 1);
    json_put_string(listing, "verdict", "incomplete");
    json_put_bool(listing, "dryRun", true);
    (void)json_put(listing, "incomplete", json_copy(json_get(plan, "incomplete")));
    cJSON *servers = json_put_array(listing, "servers");
    json_each(server, json_get(plan, "servers"))
        if (record_covers(record, position++))
            faulty |= json_get(json_put(servers, NULL, json_copy(server)), "error") != NULL;
    (void)json_put(listing, "skipped", json_copy(json_get(plan, "skipped")));
    if (options->format == REPORT_JSON)
        report_write(&text, listing, REPORT_JSON);
    else
        batch_write_listing(&text, listing);
    return display_text(display, &text) ?: faulty;
}

static int audit_all(struct options *options, struct display *display,
                     const struct batch_baseline *baseline, cJSON **ret, struct error *err)
{
    const struct batch_settings *settings = &options->batch;
    const cJSON *pins = baseline->renews ? NULL : baseline->old;
    scoped_roster struct roster roster = { 0 };

    if (inputs_read_policy(options, err) < 0)
        return pass_on(err);
    cJSON *plan = sources_read(options, &roster);
    batch_plan_complete(plan, options, &roster, pins);
    *ret = record_new(plan, settings->shard, settings->shards ?: 1, options->report.today);
    if (target_check_all(options, &roster, err) < 0 ||
        (settings->output_dir && folder_prepare(settings->output_dir, *ret, err) < 0))
        return pass_on(err);
    return pool_run(options, display, &roster, pins, *ret, err);
}

static cJSON *report_of_nobody(const char *why)
{
    scoped_json cJSON *result = child_stand_in(NULL, NULL, why);
    return json_copy(json_get(result, "report"));
}

static int merge_all(const struct options *options, const struct batch_baseline *baseline,
                     cJSON **ret, struct error *err)
{
    scoped_json cJSON *records = json_new_array();

    strlist_each(folder, &options->operands) {
        size_t before = json_count(records);
        if (folder_read_records(folder, records, err) < 0)
            return pass_on(err);
        if (json_count(records) == before)
            process_complain("%s holds no shard's record", folder);
    }
    if (!json_first(records))
        return failure(err, ENOENT, "nothing to merge; give the folders of batch --output-dir");
    if (record_merge(records, report_of_nobody, ret, err) < 0)
        return pass_on(err);
    if (baseline->old && !baseline->renews &&
        !batch_plan_compared_with(json_get(*ret, "plan"), baseline->old))
        return failure(err, EINVAL,
                       "the shards were not compared with %s; give it to each of them, or add "
                       "--update-baseline",
                       options->baseline);
    return options->batch.output_dir ? folder_prepare(options->batch.output_dir, NULL, err) : 0;
}

static int deliver(const struct options *options, struct display *display,
                   const struct batch_baseline *baseline, const cJSON *record)
{
    scoped_json cJSON *batch = record_report(record);
    const char *folder = options->batch.output_dir;
    struct error err;
    int trouble = 0;

    if (options->format == REPORT_TEXT) {
        struct report_view view = display_view(display);
        scoped_buf struct buf text = { 0 };
        batch_write_text(&text, batch, &view);
        trouble = display_text(display, &text);
    } else {
        trouble = display_report(display, batch);
    }
    if (folder && folder_save(folder, record, batch, options->command == COMMAND_BATCH, &err) < 0)
        trouble = display_failure(display, err.text);
    if (batch_baseline_save(options, baseline, record, &err) < 0)
        trouble = display_failure(display, err.text);
    return report_exit_status(batch) ?: trouble;
}

static const char *misuse(const struct options *options)
{
    if (options->operands.count == 0 && options->command == COMMAND_MERGE)
        return "merge needs the folders that batch --output-dir wrote";
    if (options->operands.count == 0 && !options->batch.installed)
        return "batch needs a config, a manifest or a list, or --installed";
    if (options->batch.dry_run && options->format > REPORT_JSON)
        return "--dry-run makes no report, so it prints only text or json";
    return NULL;
}

int batch_run(struct options *options, struct display *display)
{
    struct batch_baseline baseline = { 0 };
    scoped_json cJSON *record = NULL;
    struct error err;

    if (misuse(options))
        return display_failure(display, misuse(options));
    if (display_open(display, &err) < 0)
        return display_failure(display, err.text);
    if (options->batch.dry_run)
        return list_only(options, display);
    int result = batch_baseline_open(options, &baseline, &err);
    if (result == 0)
        result = options->command == COMMAND_MERGE
                     ? merge_all(options, &baseline, &record, &err)
                     : audit_all(options, display, &baseline, &record, &err);
    int status = result < 0 ? display_failure(display, err.text)
                            : deliver(options, display, &baseline, record);
    json_drop(&baseline.old);
    return status;
}
