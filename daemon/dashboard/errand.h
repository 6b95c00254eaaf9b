/* One mcpassay command, run in a child by the client's own code. What the client would print comes
 * back as data. The child also makes the HTML page, so the dashboard never reads evidence. */
#pragma once

#include <event2/event.h>

#include "proto/frame.h"

struct errand {
    /* For the caller to read. */
    cJSON *progress; /* the latest, or NULL */
    cJSON *answer;   /* the frame that answered; NULL if the command failed */
    int data, page;  /* files: the JSON of the answer, and a report's HTML; or -1 */
    struct buf said; /* its stderr, once it has ended */

    void (*on_end)(struct errand *errand, void *context);
    void *context;
    pid_t pid;
    int socket, stderr_file;
    struct frame_reader reader;
    struct event *readable;
    struct errand *next;
};

/* `argv` starts with the command's name. With --format html a report comes with its page. The
 * errand is freed after `on_end`, which may take its files and texts. */
int errand_start(struct event_base *base, char *const *argv,
                 void (*on_end)(struct errand *, void *), void *context, struct errand **ret,
                 struct error *err);

/* As Ctrl-C would. The errand still ends in its own time. */
void errand_interrupt(const struct errand *errand);

/* Why an errand that has ended has no answer. */
const char *errand_failure(const struct errand *errand);

/* No errand starts after this. */
void errands_interrupt(void);
size_t errands_running(void);
