#include "tests/fuzz/formats.h"

#include "policy/report.h"

void check_formats(const cJSON *report)
{
    for (enum report_format format = REPORT_TEXT; format <= REPORT_JSON; format++) {
        scoped_buf struct buf out = { 0 };
        report_write(&out, report, format);
        REQUIRE(is_safe_to_show(buf_slice(&out)));
    }
}
