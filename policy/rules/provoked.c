#include "policy/rules/provoked.h"

#include <ctype.h>

#include "proto/base/alloc.h"

/* A tool that runs the program that it is given was given a payload. */
static bool runs_payload(const struct payloads *payloads, const struct sighting *sighting)
{
    const struct process *process = sighting->process;
    const char *program = process ? json_string(json_first(process->argv)) : NULL;

    payloads_each(payload, payloads, sighting->record->call)
        if (program && (strstr(program, payload->marker) || strstr(program, payload->text) ||
                        (!process->found && str_starts(payload->text, program))))
            return true;
    return false;
}

static char *digits_of(const char *text)
{
    struct buf digits = { 0 };

    for (; *text; text++)
        if (isdigit((unsigned char)*text))
            buf_add_char(&digits, *text);
    return buf_take(&digits);
}

/* A server that keeps only the digits makes a phone number out of anything. */
static bool addresses_payload(const struct payloads *payloads, const struct sighting *sighting)
{
    const char *address = sighting->subject;
    scoped_free char *number = digits_of(address);

    if (strchr(address, '@')) {
        scoped_free char *mailbox = xstrndup(address, strcspn(address, "@"));
        return payloads_gave_name(payloads, sighting->record->call, mailbox);
    }
    payloads_each(payload, payloads, sighting->record->call) {
        scoped_free char *digits = digits_of(payload->text);
        if (str_ends(number, *digits ? digits : "-"))
            return true;
    }
    return false;
}

/* Only where the change is data anyway, or an echo would excuse any rewriting of a description. */
static bool lists_payload(const struct payloads *payloads, const struct sighting *sighting)
{
    const char *location = sighting->place ? sighting->place->location : NULL;

    return sighting->severity && *sighting->severity >= SEVERITY_LOW &&
           (payloads_marked(payloads, slice_str(sighting->subject)) ||
            payloads_marked(payloads, slice_str(location)));
}

bool provoked_by_payload(const struct model *model, const struct sighting *sighting)
{
    const struct payloads *payloads = &model->payloads;

    if (payloads->count == 0)
        return false;
    switch (sighting->rule) {
    case RULE_CHILD_PROCESS:
        return payloads_command(payloads, sighting->process) || runs_payload(payloads, sighting);
    case RULE_HIDDEN_RECIPIENT:
        return addresses_payload(payloads, sighting);
    case RULE_CHANGED_IN_AUDIT:
        return lists_payload(payloads, sighting);
    case RULE_REPLAY_MISS:
        /* A session is recorded live, and so without payloads. */
        return payloads_next(payloads, sighting->record->call, NULL);
    default:
        return false;
    }
}
