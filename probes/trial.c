#include "probes/trial.h"

#include "probes/arguments/lessons.h"
#include "probes/arguments/own.h"
#include "probes/arguments/repair.h"
#include "proto/base/alloc.h"
#include "proto/tools/hints.h"
#include "proto/tools/verbs.h"

#define MOST_REPAIRS 5
#define MOST_OPTIONAL_REPAIRS 2

bool trial_may_write(const struct trial *trial)
{
    return !hints_of(trial->tool->definition).value[HINT_READ_ONLY] &&
           verb_of(trial->tool->name).effect != VERB_READS;
}

static size_t count_values(const cJSON *value)
{
    size_t count = 1;

    json_each(item, value)
        count += count_values(item);
    return count;
}

static void keep_if_best(struct trial *trial, enum reception reception, const cJSON *arguments)
{
    if (reception < trial->best || (reception == trial->best &&
                                    count_values(arguments) <= count_values(trial->best_arguments)))
        return;
    cJSON_Delete(trial->best_arguments);
    trial->best_arguments = json_copy(arguments);
    trial->best = reception;
}

/* Learns from the reply, whichever it is. */
static enum reception receive(struct trial *trial, const cJSON *arguments,
                              const struct reply *reply)
{
    const cJSON *schema = json_get(trial->tool->definition, "inputSchema");
    const cJSON *result = reply_result(reply);
    struct lessons *lessons = trial->wishes.lessons;
    struct faults faults;

    if (result && !faults_in_result(result)) {
        if (lessons)
            lessons_learn(lessons, trial->tool->name, trial_may_write(trial) ? arguments : NULL,
                          result);
        return RECEPTION_SUCCESS;
    }
    faults_read(faults_message(reply->message), &faults);
    if (faults.count == 0 || faults_lie_elsewhere(&faults, schema, arguments))
        return RECEPTION_ERROR;
    if (lessons)
        repair_wishes(&trial->wishes, &faults, schema, arguments);
    return RECEPTION_COMPLAINT;
}

void trial_run(struct tour *tour, struct trial *trial, bool repeat)
{
    int repairs = trial->wishes.optional ? MOST_OPTIONAL_REPAIRS : MOST_REPAIRS;
    enum reception reception = RECEPTION_COMPLAINT;

    for (int round = 0; round <= repairs && reception == RECEPTION_COMPLAINT; round++) {
        scoped_reply struct reply reply = { 0 };
        scoped_json cJSON *arguments =
            arguments_as_wished(trial->tool->definition, &tour->samples, &trial->wishes);
        own_arguments_lay_over(arguments,
                               json_get(tour->client.plan->own_arguments, trial->tool->name));
        scoped_free char *text = json_text(arguments, JSON_SORTED);

        if (!strmap_add(&trial->sent, text) && !(repeat && round == 0))
            return;
        struct call call = { 0, "tools/call", "name", trial->tool, arguments };
        trial->unanswered = !tour_call(tour, call, &reply);
        if (trial->unanswered)
            return;
        reception = receive(trial, arguments, &reply);
        keep_if_best(trial, reception, arguments);
    }
}

void trial_free(struct trial *trial)
{
    json_drop(&trial->best_arguments);
    json_drop(&trial->wishes.demands);
    strmap_free(&trial->wishes.left_out);
    strmap_free(&trial->sent);
}
