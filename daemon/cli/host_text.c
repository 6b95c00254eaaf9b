#include "daemon/cli/host_text.h"

#include "policy/report/text.h"
#include "proto/base/alloc.h"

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
    report_add_field(out, "  (", job, "reason");
    buf_add_str(out, json_get_string(job, "reason") ? ")" : "");
    buf_add_char(out, '\n');
}

static long long number(const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    return cJSON_IsBool(value) ? cJSON_IsTrue(value) : json_get_int(object, key, 0);
}

static void write_status(struct buf *out, const cJSON *status)
{
    report_add_field(out, "mcpassayd ", status, "release");
    buf_printf(out,
               "%s\nworkers: %lld\nrunning: %lld\nqueued: %lld\nended: %lld\nstored: %.1f MiB\n",
               number(status, "draining") ? ", draining" : "", number(status, "workers"),
               number(status, "running"), number(status, "queued"), number(status, "ended"),
               (double)number(status, "storedBytes") / MIB);
    json_each(user, json_get_array(status, "users"))
        if (number(user, "running") + number(user, "queued") > 0)
            buf_printf(out, "uid %lld: %lld running, %lld queued\n", number(user, "uid"),
                       number(user, "running"), number(user, "queued"));
}

static void add_metric(struct buf *out, const char *name, const char *help)
{
    buf_printf(out, "# HELP mcpassay_%s %s\n# TYPE mcpassay_%s %s\n", name, help, name,
               str_ends(name, "_total") ? "counter" : "gauge");
}

static void write_metrics(struct buf *out, const cJSON *status)
{
    static const struct {
        const char *key, *name, *help;
        bool by_user;
    } gauges[] = {
        { "workers", "workers", "Jobs that may run at once." },
        { "running", "jobs_running", "Jobs that have a worker." },
        { "queued", "jobs_queued", "Jobs that wait for one." },
        { "ended", "jobs_kept", "Ended jobs in the store." },
        { "storedBytes", "stored_bytes", "What all jobs take up in the store." },
        { "connections", "connections", "Open client connections." },
        { "draining", "draining", "1 once the daemon has been asked to stop." },
        { "running", "user_jobs_running", "A user's jobs that have a worker.", true },
        { "queued", "user_jobs_queued", "A user's jobs that wait for one.", true },
        { "storedBytes", "user_stored_bytes", "What an active user's jobs take up.", true },
    };
    static const char *const states[] = { "done", "cancelled", "interrupted" };
    const cJSON *totals = json_get(status, "sinceStart");

    for (size_t i = 0; i < ARRAY_LEN(gauges); i++) {
        add_metric(out, gauges[i].name, gauges[i].help);
        if (!gauges[i].by_user)
            buf_printf(out, "mcpassay_%s %lld\n", gauges[i].name, number(status, gauges[i].key));
        json_each(user, gauges[i].by_user ? json_get_array(status, "users") : NULL)
            buf_printf(out, "mcpassay_%s{uid=\"%lld\"} %lld\n", gauges[i].name, number(user, "uid"),
                       number(user, gauges[i].key));
    }
    add_metric(out, "jobs_ended_total", "Jobs that have ended since the daemon started.");
    for (size_t i = 0; i < ARRAY_LEN(states); i++)
        buf_printf(out, "mcpassay_jobs_ended_total{state=\"%s\"} %lld\n", states[i],
                   number(totals, states[i]));
    add_metric(out, "requests_refused_total", "Requests that got an error.");
    buf_printf(out, "mcpassay_requests_refused_total %lld\n", number(totals, "refused"));
}

void host_text_write(struct buf *out, const struct options *options, const cJSON *data)
{
    if (options->command == COMMAND_DOCTOR) {
        write_checks(out, data);
    } else if (options->command == COMMAND_STATUS) {
        (options->daemon.prometheus ? write_metrics : write_status)(out, data);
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
