#include "probes/tools.h"

#include "probes/arguments/lessons.h"
#include "probes/client/http/headers.h"
#include "probes/client/session.h"
#include "probes/order.h"
#include "probes/trial.h"
#include "proto/base/alloc.h"
#include "proto/base/clock.h"
#include "proto/tools/hints.h"

#define MOST_UNANSWERED_EXTRAS 2

struct exercise {
    struct tour *tour;
    struct trial *trials; /* in the order of their calls */
    size_t count;
    size_t after_last_write; /* the trials before this one may have lacked what it made */
    int unanswered_extras;
    bool extras_ended;
};

static bool may_call(const struct client *client, const struct listed *tool)
{
    if (client->plan->mode == PROBE_READONLY && !hints_of(tool->definition).value[HINT_READ_ONLY])
        return false;
    const char *fault = client->link && client->era == ERA_MODERN
                            ? headers_fault(json_get(tool->definition, "inputSchema"))
                            : NULL;
    scoped_free char *what = fault ? xformat("tool '%s'", tool->name) : NULL;
    if (fault)
        evidence_skipped(client->log, what, "no client may call it: an x-mcp-header %s", fault);
    return !fault;
}

/* Further calls must not cost another tool its first one, or the audit its end. */
static bool may_call_again(struct exercise *exercise, const struct trial *trial)
{
    struct client *client = &exercise->tour->client;

    if (!client->plan->contained || client->given_up || exercise->extras_ended ||
        trial->unanswered || trial->best == RECEPTION_NONE)
        return false;
    bool late = client->plan->deadline - clock_ms() < client->plan->limits->total_ms / 2;
    exercise->extras_ended = late || exercise->unanswered_extras >= MOST_UNANSWERED_EXTRAS;
    if (exercise->extras_ended)
        evidence_skipped(client->log, "optional arguments and second tries", "some were left: %s",
                         late ? "half of --timeout had passed"
                              : "two such calls hung or ended the server");
    return !exercise->extras_ended;
}

static void call_again(struct exercise *exercise, struct trial *trial, bool repeat)
{
    if (!may_call_again(exercise, trial))
        return;
    trial_run(exercise->tour, trial, repeat);
    exercise->unanswered_extras += trial->unanswered;
}

static void note_write(struct exercise *exercise, size_t index)
{
    const struct trial *trial = &exercise->trials[index];

    if (trial->best == RECEPTION_SUCCESS && trial_may_write(trial) &&
        index > exercise->after_last_write)
        exercise->after_last_write = index;
}

/* First with what other tools have made since, then with text too short for a mark. */
static void retry(struct exercise *exercise, struct trial *trial, bool may_have_been_early)
{
    if (trial->best == RECEPTION_SUCCESS)
        return;
    trial->wishes.informed = true;
    call_again(exercise, trial, may_have_been_early);
    if (trial->best == RECEPTION_SUCCESS)
        return;
    trial->wishes.unmarked = true;
    call_again(exercise, trial, false);
    trial->wishes.unmarked = trial->best == RECEPTION_SUCCESS;
}

static void run_trials(struct exercise *exercise, size_t from, size_t to)
{
    for (size_t i = from; i < to && session_ready(&exercise->tour->client); i++) {
        trial_run(exercise->tour, &exercise->trials[i], false);
        note_write(exercise, i);
    }
    for (size_t i = from; i < to; i++)
        retry(exercise, &exercise->trials[i], i < exercise->after_last_write);
    for (size_t i = from; i < to; i++) {
        exercise->trials[i].wishes.optional = true;
        call_again(exercise, &exercise->trials[i], false);
    }
}

static void add_trials(struct exercise *exercise, const struct list *tools, enum stage stage,
                       const struct strmap *called, struct lessons *lessons)
{
    const struct probe_plan *plan = exercise->tour->client.plan;

    for (size_t i = 0; i < tools->count; i++) {
        const struct listed *tool = &tools->items[i];
        if (!strmap_has(called, tool->name) && order_stage(tool->name) == stage &&
            may_call(&exercise->tour->client, tool))
            *array_push(exercise->trials, exercise->count) =
                (struct trial){ .tool = tool, .wishes.lessons = plan->contained ? lessons : NULL };
    }
}

void tools_exercise(struct tour *tour, const struct list *tools, struct strmap *called)
{
    struct lessons lessons = { .log = tour->client.log };
    struct exercise exercise = { .tour = tour };
    size_t harmless = 0;

    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        if (stage == STAGE_DESTROY)
            harmless = exercise.count;
        add_trials(&exercise, tools, stage, called, &lessons);
    }
    run_trials(&exercise, 0, harmless);
    run_trials(&exercise, harmless, exercise.count);

    for (size_t i = 0; i < exercise.count; i++) {
        struct trial *trial = &exercise.trials[i];
        if (trial->best_arguments)
            tour_remember(tour, trial->tool, ptr_move(trial->best_arguments));
        trial_free(trial);
    }
    free(exercise.trials);
    lessons_free(&lessons);
    for (size_t i = 0; i < tools->count; i++)
        (void)strmap_add(called, tools->items[i].name);
}
