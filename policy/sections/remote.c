/* An HTTP server in a few booleans, and whether its access checks came to an end. */
#include "policy/sections/sections.h"

#include "policy/rules/access.h"
#include "proto/base/alloc.h"

bool section_answers_openly(const struct model *model)
{
    attempt_each(attempt, &model->remote, "open")
        if (attempt->greeted || attempt->listed)
            return true;
    return !model->remote.credentials && model->conversation.protocol;
}

void section_remote(cJSON *report, const struct model *model)
{
    const struct remote *remote = &model->remote;
    scoped_strlist struct strlist writing = { 0 }, unknown = { 0 };

    if (!remote->speaks_http)
        return;
    cJSON *item = json_put_object(report, "remote");
    scoped_free char *url = access_quote(model, remote->shown);
    access_open_names(model, &writing, &unknown);
    json_put_string(item, "url", url);
    json_put_string(item, "transport", remote->transport);
    json_put_bool(item, "reachable", remote->reachable);
    json_put_bool(item, "asksAuthentication", remote_refusal(remote) != NULL);
    json_put_bool(item, "answersOpenly", section_answers_openly(model));
    json_put_bool(item, "listsTools", remote->open_tools.count > 0);
    json_put_bool(item, "listsWriteTools", writing.count > 0);
}

bool section_locked_out(const struct model *model)
{
    const struct conversation *conversation = &model->conversation;

    return !model->remote.credentials && remote_refusal(&model->remote) &&
           (!conversation->protocol || strmap_get(&conversation->cut_lists, "tools/list")) &&
           conversation->tools.count == 0;
}

char *section_trial_undecided(const struct model *model, const char *trial)
{
    attempt_each(attempt, &model->remote, trial)
        if (attempt->listed)
            return NULL;
    attempt_each(attempt, &model->remote, trial)
        if (attempt->undecided)
            return access_describe(model, attempt);
    return remote_next(&model->remote, NULL, trial) ? NULL : xstrdup("no answer was recorded");
}

char *section_open_list_undecided(const struct model *model)
{
    scoped_strlist struct strlist writing = { 0 }, unknown = { 0 };

    access_open_names(model, &writing, &unknown);
    if (writing.count > 0 || (!model->remote.credentials && model->conversation.protocol))
        return NULL;
    attempt_each(attempt, &model->remote, "open")
        if (json_get_bool(attempt->record->fields, "more"))
            return xstrdup("the list that it gives without credentials wasn't read to its end");
    return section_trial_undecided(model, "open");
}

char *section_false_token_undecided(const struct model *model)
{
    return remote_refusal(&model->remote) ? section_trial_undecided(model, "made-up-token") : NULL;
}
