#include "daemon/server/spare.h"

#include <signal.h>
#include <sys/wait.h>

#include "daemon/common/process.h"
#include "daemon/server/log.h"
#include "proto/base/alloc.h"
#include "proto/base/clock.h"
#include "proto/base/fd.h"

#define HOLD_BACK_MS 200
#define FIRST_PAUSE_MS 250
#define LONGEST_PAUSE_MS 600000

/* A worker that can't run must not be started over and over. */
static void note_failure(struct spare *spare, const char *why)
{
    int64_t pause_ms = spare->pause_ms ? 2 * spare->pause_ms : FIRST_PAUSE_MS;

    log_message("trouble", why);
    spare->pause_ms = pause_ms < LONGEST_PAUSE_MS ? pause_ms : LONGEST_PAUSE_MS;
    spare->due_ms = clock_ms() + spare->pause_ms;
}

static void forget(struct spare *spare)
{
    fd_drop(&spare->worker.socket);
    spare->worker = NO_WORKER;
}

static void reap_if_dead(struct spare *spare)
{
    int status = 0;

    if (spare->worker.pid == 0 || waitpid(spare->worker.pid, &status, WNOHANG) == 0)
        return;
    scoped_free char *end = process_describe_end(status);
    scoped_free char *why = xformat("the spare worker %s", end);
    forget(spare);
    note_failure(spare, why);
}

void spare_keep(struct spare *spare)
{
    struct error err;

    reap_if_dead(spare);
    if (spare->worker.pid == 0 && clock_ms() >= spare->due_ms &&
        idle_worker_start(&spare->worker, &err) < 0)
        note_failure(spare, err.text);
}

struct idle_worker spare_take(struct spare *spare)
{
    reap_if_dead(spare);
    struct idle_worker taken = spare->worker;
    if (taken.pid == 0)
        return NO_WORKER;
    *spare = (struct spare){ NO_WORKER, clock_ms() + HOLD_BACK_MS };
    return taken;
}

void spare_hasten(struct spare *spare)
{
    if (spare->pause_ms == 0)
        spare->due_ms = 0;
}

void spare_dismiss(struct spare *spare)
{
    if (spare->worker.pid > 0) {
        /* It has made nothing that needs cleaning up, so it ends at once. */
        (void)kill(spare->worker.pid, SIGKILL);
        (void)waitpid(spare->worker.pid, NULL, 0);
        forget(spare);
    }
    spare->due_ms = spare->pause_ms = 0;
}
