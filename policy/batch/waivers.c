#include "policy/batch/waivers.h"

#include "proto/base/alloc.h"
#include "proto/base/strmap.h"

/* How many servers left one waiver unused. */
struct tally {
    cJSON *waiver;
    size_t servers;
};

static void free_tally(void *tally)
{
    json_drop(&((struct tally *)tally)->waiver);
    free(tally);
}

void batch_gather_unused_waivers(cJSON *batch)
{
    struct strmap tallies = { 0 };
    size_t servers = 0;

    json_each(server, json_get_array(batch, "servers")) {
        cJSON *report = (cJSON *)json_get_object(server, "report");
        json_each(waiver, json_get_array(report, "unusedWaivers")) {
            scoped_free char *key = json_text(waiver, JSON_SORTED);
            struct strmap_entry *entry = strmap_entry(&tallies, key);
            struct tally *tally = entry->value ?: (entry->value = xcalloc(1, sizeof *tally));
            tally->waiver = tally->waiver ?: json_copy(waiver);
            tally->servers += tally->servers == servers;
        }
        if (report)
            (void)json_set(report, "unusedWaivers", json_new_array());
        servers += report != NULL;
    }
    cJSON *unused = json_set(batch, "unusedWaivers", json_new_array());
    strmap_each(entry, &tallies) {
        struct tally *tally = entry->value;
        if (tally->servers == servers)
            (void)json_put(unused, NULL, ptr_move(tally->waiver));
    }
    strmap_free_values(&tallies, free_tally);
}
