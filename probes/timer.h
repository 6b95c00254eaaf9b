/* Waiting on a libevent loop. A deadline is a value of clock_ms(). */
#pragma once

#include <event2/event.h>

#include "proto/base/clock.h"

static inline int64_t timer_earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* A time that has passed fires the timer in the loop's next iteration. */
void timer_set_in(struct event *timer, int64_t ms);
void timer_set_at(struct event *timer, int64_t deadline);

/* One iteration of the loop, which ends by then. */
void timer_run_loop(struct event_base *loop, int64_t deadline);
