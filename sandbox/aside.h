#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Work on a thread of its own, so that the kernel's waits in it overlap the caller's. */
struct aside {
    pthread_t thread;
    bool running;
};

/* Does the work at once if there is no thread to be had, and nothing if `subject` is NULL. */
static inline struct aside aside_start(void *(*work)(void *), void *subject)
{
    struct aside aside = { 0 };

    aside.running = subject && pthread_create(&aside.thread, NULL, work, subject) == 0;
    if (subject && !aside.running)
        (void)work(subject);
    return aside;
}

static inline void aside_join(struct aside *aside)
{
    if (aside->running)
        (void)pthread_join(aside->thread, NULL);
    aside->running = false;
}
