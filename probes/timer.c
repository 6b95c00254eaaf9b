#include "probes/timer.h"

#include <stdlib.h>

void timer_set_in(struct event *timer, int64_t ms)
{
    struct timeval wait = { 0 };

    if (ms > 0)
        wait = (struct timeval){ ms / 1000, ms % 1000 * 1000 };
    if (!timer || evtimer_add(timer, &wait) < 0)
        abort();
}

void timer_set_at(struct event *timer, int64_t deadline)
{
    timer_set_in(timer, deadline - clock_ms());
}

static void on_alarm(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
}

void timer_run_loop(struct event_base *loop, int64_t deadline)
{
    struct event *alarm = evtimer_new(loop, on_alarm, NULL);

    timer_set_at(alarm, deadline);
    (void)event_base_loop(loop, EVLOOP_ONCE);
    event_free(alarm);
}
