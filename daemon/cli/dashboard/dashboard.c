#include "daemon/cli/dashboard/dashboard.h"

int dashboard_run(struct options *options __attribute__((unused)), struct display *display)
{
    return display_failure(display, "this command is not built yet");
}
