/* One audit's part of the page, and the writers of its sections. */
#pragma once

#include "policy/html/markup.h"
#include "policy/html/topics.h"
#include "policy/model/model.h"

struct review {
    struct buf *out;
    const cJSON *report;
    int number;                /* keeps the anchors of a batch's servers apart */
    struct slice events;       /* the log's text; empty without a model */
    const struct model *model; /* NULL without evidence */
    const char *no_model;      /* why */
    bool withheld;             /* the log lacks what the server sent, wrote or printed */
};

void review_write(const struct review *review);

/* Whether files, programs and traffic were observed; and why not, or NULL. */
bool review_watched(const struct review *review);
const char *review_why_unwatched(const struct review *review);

/* The tone for "no finding", which is never green in an audit that didn't finish. */
const char *review_clean_tone(const struct review *review);

/* The model, if it holds the server's own words. */
const struct model *review_whole_model(const struct review *review);

/* Says that `what` can't be shown for want of evidence. */
void review_lacks(const struct review *review, const char *what);

/* Every text from the evidence goes through here: it has secrets that the report has lost. */
char *review_quote(const struct review *review, struct slice raw, size_t most);
char *review_quote_command(const struct review *review, const cJSON *argv);

/* How many of the report's `list` have this text, or else true, as their `key`. */
size_t review_count(const struct review *review, const char *list, const char *key,
                    const char *text);

void verdict_write_badge(struct buf *out, const cJSON *report);
void verdict_write_banner(struct buf *out, const cJSON *report);
void verdict_write_counts(struct buf *out, const cJSON *report);

void findings_section(const struct review *review);
void findings_unused_waivers(struct buf *out, const cJSON *report);

/* For each question: the answer in a sentence or two, and what it rests on. */
void abilities_answer(const struct review *review);
void abilities_section(const struct review *review);
void bounds_answer(const struct review *review);
void bounds_section(const struct review *review);
void destinations_answer(const struct review *review);
void destinations_section(const struct review *review);
void outputs_answer(const struct review *review);
void outputs_section(const struct review *review);
void record_answer(const struct review *review);
void record_section(const struct review *review);

void flow_draw(const struct review *review);
void process_tree_write(const struct review *review);
void timeline_write(const struct review *review);

void batch_page_write(struct buf *out, const cJSON *batch);
