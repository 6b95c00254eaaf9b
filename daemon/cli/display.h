/* What the client prints. Data goes to stdout or --output; progress goes to a terminal's stderr.
 * Nothing that a worker or daemon sent is shown unescaped. */
#pragma once

#include "daemon/cli/options.h"
#include "proto/frame.h"

struct display {
    const struct options *options;
    int fd; /* starts as stdout */
    bool progress_shown;

    /* If set, these get what would be printed. on_answer gives the exit status. */
    void (*on_progress)(const cJSON *progress);
    int (*on_answer)(const struct options *options, const struct frame *frame);
};

/* Opens --output now, so that a bad path costs no audit, but leaves its content until the end. */
int display_open(struct display *display, struct error *err);
void display_close(struct display *display);

/* The chosen format, and the width and colour of the terminal if the report goes to one. */
struct report_view display_view(const struct display *display);

void display_progress(struct display *display, const cJSON *progress);

/* These print, complain about what fails, and give the exit status. display_answer takes the frame
 * that answers the command, be it an `error`. */
int display_answer(struct display *display, const struct frame *frame);
int display_report(struct display *display, const cJSON *report); /* single or batch, as --format */
int display_text(struct display *display, const struct buf *text);
int display_failure(struct display *display, const char *why);
