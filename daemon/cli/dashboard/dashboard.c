#include "daemon/cli/dashboard/dashboard.h"

#include <unistd.h>

#include "daemon/common/process.h"

int dashboard_run(struct options *options, struct display *display)
{
    char *program = NULL;
    scoped_strlist struct strlist argv = { 0 };
    struct error err;

    if (process_find_sibling("mcpassay-dashboard", &program, &err) < 0)
        return display_failure(display, err.text);
    strlist_add_owned(&argv, program);
    strlist_add_owned(&argv, xformat("--port=%d", (int)options->dashboard.port));
    if (options->socket)
        strlist_add_owned(&argv, xformat("--socket=%s", options->socket));
    if (options->format == REPORT_JSON)
        strlist_add(&argv, "--json");
    (void)execv(argv.items[0], argv.items);
    error_format(&err, "cannot start %s: %m", argv.items[0]);
    return display_failure(display, err.text);
}
