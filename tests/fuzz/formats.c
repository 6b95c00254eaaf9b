#include "tests/fuzz/formats.h"

static bool is_json(enum report_format format)
{
    return format == REPORT_JSON || format == REPORT_SARIF || format == REPORT_APPROVALS ||
           format == REPORT_CLAUDE_CODE;
}

void check_format(const cJSON *report, const struct report_view *view)
{
    scoped_buf struct buf out = { 0 };

    report_show(&out, report, view);
    REQUIRE(is_safe_to_show(buf_slice(&out)));
    REQUIRE(!strstr(buf_str(&out), "\n::hostile::"));
    if (view->format == REPORT_HTML || view->format == REPORT_JUNIT)
        REQUIRE(!strstr(buf_str(&out), "<hostile"));
    if (is_json(view->format)) {
        struct json_parsing parsing = { .max_depth = (size_t)2 * JSON_DEFAULT_DEPTH };
        scoped_json cJSON *tree = NULL;
        struct error err;
        REQUIRE(json_parse(buf_slice(&out), &parsing, &tree, &err) == 0);
        REQUIRE(view->format != REPORT_JSON || json_equal(tree, report));
    }
}
