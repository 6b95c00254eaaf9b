#include "daemon/cli/dashboard/dashboard.h"

#include <limits.h>
#include <unistd.h>

#include "proto/base/path.h"

int dashboard_run(struct options *options, struct display *display)
{
    char self[PATH_MAX] = "";
    scoped_strlist struct strlist argv = { 0 };
    struct error err;

    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0) {
        error_format(&err, "cannot find mcpassay-dashboard: /proc/self/exe: %m");
        return display_failure(display, err.text);
    }
    strlist_add_owned(&argv, path_resolve(self, "../mcpassay-dashboard"));
    strlist_add_owned(&argv, xformat("--port=%d", (int)options->dashboard.port));
    if (options->socket)
        strlist_add_owned(&argv, xformat("--socket=%s", options->socket));
    if (options->format == REPORT_JSON)
        strlist_add(&argv, "--json");
    (void)execv(argv.items[0], argv.items);
    error_format(&err, "cannot start %s: %m", argv.items[0]);
    return display_failure(display, err.text);
}
