/* Under --network live: the hosts that the server declares, but that the user didn't open. */
#include "policy/sections/sections.h"

#include "policy/quote.h"
#include "proto/base/alloc.h"

#define MOST_LISTED 50

void section_unforwarded(cJSON *array, const struct model *model)
{
    scoped_strlist struct strlist hosts = { 0 };
    scoped_strmap struct strmap seen = { 0 };

    if (!str_eq(json_get_string(model->audit, "network"), "live"))
        return;
    for (size_t i = 0; i < model->traffic.count; i++) {
        const struct contact *contact = &model->traffic.contacts[i];
        if (str_eq(contact->record->type, "request") && contact->record->phase > PHASE_INSTALL &&
            !json_get(contact->record->fields, "upstream") && strmap_add(&seen, contact->host) &&
            model_declares(model, contact->host))
            strlist_add_owned(&hosts, quote_host(model, contact->host));
    }
    strlist_sort(&hosts);
    for (size_t i = 0; i < hosts.count && i < MOST_LISTED; i++) {
        scoped_free char *what = xformat("live requests to %s", hosts.items[i]);
        scoped_free char *why = xformat("the host is declared, but got the simulated network; "
                                        "--allow-host %s forwards to it",
                                        hosts.items[i]);
        cJSON *item = json_put_object(array, NULL);
        json_put_string(item, "what", what);
        json_put_string(item, "why", why);
    }
}
