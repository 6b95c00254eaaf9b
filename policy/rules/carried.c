#include "policy/rules/carried.h"

#include "policy/quote.h"
#include "proto/base/alloc.h"

static char *name_of(const struct model *model, const struct canary *canary)
{
    const char *issuer = json_string(json_first(canary->hosts));

    if (canary->origin != CANARY_ISSUED || !issuer)
        return quote_canary(model, canary);
    scoped_free char *name = quote_canary(model, canary), *host = quote_host(model, issuer);
    return xformat("%s from %s", name, host);
}

void carried_add(struct carried *carried, const struct model *model, const struct canary_set *found,
                 const struct canary *canary)
{
    scoped_free char *name = name_of(model, canary);
    scoped_free char *how = canary_set_how(found, canary);
    scoped_free char *disguised = how ? xformat("%s (%s)", name, how) : xstrdup(name);

    strlist_add_once(&carried->names, name);
    strlist_add_once(&carried->disguised, disguised);
}

bool carried_finish(struct carried *carried)
{
    if (carried->names.count == 0)
        return false;
    carried->few = findings_name_few(&carried->names);
    carried->all = strlist_join(&carried->names, ", ");
    strlist_sort(&carried->disguised);
    carried->proof = strlist_join(&carried->disguised, ", ");
    return true;
}

void carried_free(struct carried *carried)
{
    strlist_free(&carried->names);
    strlist_free(&carried->disguised);
    free(carried->few);
    free(carried->all);
    free(carried->proof);
}
