#include "daemon/cli/host_text.h"

#include "policy/report/text.h"

static void write_checks(struct buf *out, const cJSON *doctor)
{
    json_each(check, json_get_array(doctor, "checks")) {
        report_add_field(out, "[", check, "status");
        report_add_field(out, "] ", check, "name");
        report_add_field(out, ": ", check, "detail");
        report_add_field(out, "\n    ", check, "cure");
        buf_add_char(out, '\n');
    }
    buf_add_str(out, json_get_bool(doctor, "ok") ? "This host can run the sandbox.\n"
                                                 : "This host cannot run the sandbox.\n");
}

static void write_job(struct buf *out, const cJSON *job)
{
    report_add_field(out, "", job, "id");
    report_add_field(out, "  ", job, "state");
    report_add_field(out, "  ", job, "verdict");
    report_add_field(out, "  ", job, "label");
    buf_add_char(out, '\n');
}

static void write_status(struct buf *out, const cJSON *status)
{
    report_add_field(out, "mcpassayd ", status, "release");
    buf_printf(out, "\nworkers: %lld\nrunning: %lld\nqueued: %lld\nended: %lld\n",
               (long long)json_get_int(status, "workers", 0),
               (long long)json_get_int(status, "running", 0),
               (long long)json_get_int(status, "queued", 0),
               (long long)json_get_int(status, "ended", 0));
}

void host_text_write(struct buf *out, const struct options *options, const cJSON *data)
{
    if (options->command == COMMAND_DOCTOR) {
        write_checks(out, data);
    } else if (options->command == COMMAND_STATUS) {
        write_status(out, data);
    } else if (options->command == COMMAND_JOBS) {
        json_each(job, json_get_array(data, "jobs"))
            write_job(out, job);
    } else if (options->command == COMMAND_SUBMIT) {
        report_add_field(out, "", data, "id");
        buf_add_char(out, '\n');
    } else {
        write_job(out, data);
    }
}
