/* The writers, given a stored report of any shape, single or batch. */
#include "tests/fuzz/formats.h"

/* The other strings keep their meaning, so that the writers still take every branch. */
#define SPOILT_SHARE 3

static void spoil_some_strings(cJSON *container, size_t *turn)
{
    for (cJSON *value = container->child; value; value = value->next) {
        if (cJSON_IsString(value) && ++*turn % SPOILT_SHARE == 0) {
            scoped_free char *text = value->valuestring;
            value->valuestring = xformat("%s" HOSTILE_TEXT, text);
        }
        spoil_some_strings(value, turn);
    }
}

FUZZ_TARGET(reports, FUZZ_JSON)
{
    scoped_json cJSON *report = tree_of(input);
    struct report_view view = { .columns = input.len % 2 * (input.len % 120) };
    size_t turn = input.len;

    if (!cJSON_IsObject(report))
        return;
    if (input.len % 5 > 0)
        spoil_some_strings(report, &turn);
    for (; view.format < REPORT_FORMAT_COUNT; view.format++)
        check_format(report, &view);
}
