/* mcpassay: works out the job with the user's own rights, has a daemon or a worker of its own carry
 * it out, and prints the answer. */
#include <unistd.h>

#include "daemon/cli/batch/batch.h"
#include "daemon/cli/dashboard/dashboard.h"
#include "daemon/cli/request.h"
#include "daemon/common/process.h"
#include "policy/report/catalogue.h"

static int describe_self(const struct options *options, struct display *display)
{
    scoped_buf struct buf text = { 0 };
    if (options->help)
        options_help(&text, options->command);
    else
        buf_add_str(&text, "mcpassay " MCPASSAY_VERSION "\n");
    return display_text(display, &text);
}

static int describe_rules(const struct options *options, struct display *display)
{
    scoped_buf struct buf text = { 0 };
    const struct rule *rule = NULL;
    struct error err;
    if (options->id && catalogue_find(options->id, &rule, &err) < 0)
        return display_failure(display, err.text);
    if (options->format == REPORT_MARKDOWN)
        catalogue_write_markdown(&text, rule);
    else if (rule)
        catalogue_write_rule(&text, rule, options->format);
    else
        catalogue_write(&text, options->format);
    return display_text(display, &text);
}

static int run(struct options *options, struct display *display)
{
    if (options->help || options->version)
        return describe_self(options, display);
    switch (options->command) {
    case COMMAND_RULES:
    case COMMAND_EXPLAIN:
        return describe_rules(options, display);
    case COMMAND_BATCH:
    case COMMAND_MERGE:
        return batch_run(options, display);
    case COMMAND_DASHBOARD:
        return dashboard_run(options, display);
    default:
        return request_run(options, display);
    }
}

int main(int argc, char **argv)
{
    process_init();
    __attribute__((cleanup(options_free))) struct options options;
    struct error err;
    if (options_parse(argv + (argc > 0), &options, &err) < 0) {
        process_complain("%s (see mcpassay --help)", err.text);
        return 1;
    }
    struct display display = { .options = &options, .fd = STDOUT_FILENO };
    int status = run(&options, &display);
    display_close(&display);
    return status;
}
