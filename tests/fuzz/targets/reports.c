/* The writers, given a stored report of any shape. */
#include "tests/fuzz/formats.h"

FUZZ_TARGET(reports, FUZZ_JSON)
{
    scoped_json cJSON *report = tree_of(input);

    if (cJSON_IsObject(report))
        check_formats(report);
}
