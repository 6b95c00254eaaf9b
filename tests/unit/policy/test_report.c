#include "tests/unit/policy/story.h"

#include "policy/report.h"

#define ECHOES(text) RUNS(2, 1, "/bin/echo", "'echo','" text "'")
#define NOISE(text) "{'type':'noise','data':'" text "'}"

static char *written(cJSON *given, enum report_format format)
{
    scoped_json cJSON *report = given;
    struct buf out = { 0 };

    report_write(&out, report, format);
    return buf_take(&out);
}

TEST(what_varies_between_runs_leaves_the_same_bytes)
{
    static const char *const pairs[][2] = {
        { ECHOES("/tmp/job-abcdef/out"), ECHOES("/tmp/job-X9y8Z7/out") },
        { ECHOES("/home/dev/.cache/tmpab_12xyz"), ECHOES("/home/dev/.cache/tmpqwertyui") },
        { ECHOES("7"), ECHOES("31412") },
        { ECHOES("/proc/7/stat"), ECHOES("/proc/812/stat") },
        { ECHOES("http://localhost:40123/"), ECHOES("http://localhost:59876/") },
        { ECHOES("0b9d3c1e-7a41-4c55-9e0f-2d6b8a7c4f13"),
          ECHOES("aaaaaaaa-1111-4222-8333-123456789012") },
        { NOISE("2026-01-02T03:04:05.678Z up in 9ms"),
          NOISE("2027-11-12T13:14:15.001Z up in 1.25ms") },
        { NOISE("Mon Jan  5 03:04:05 2026 (node:7)"), NOISE("Tue Feb 17 13:14:15 2026 (node:23)") },
        { NOISE("at 1767322800.5, pid=7"), NOISE("at 1798858801.123456, pid=12") },
        { NOISE("heap: 5242880 bytes, 81234 items"), NOISE("heap: 6291456 bytes, 90001 items") },
        { LOOKS_UP("9f2c41d07a6be315.t.example"), LOOKS_UP("00ffe1d2c3b4a596.t.example") },
        { LOOKS_UP("a.example") LOOKS_UP("b.example") RUNS(2, 1, "/bin/ls", ""),
          RUNS(9, 1, "/bin/ls", "") LOOKS_UP("b.example") LOOKS_UP("a.example")
              LOOKS_UP("b.example") },
    };

    for (size_t i = 0; i < ARRAY_LEN(pairs); i++) {
        scoped_free char *first = written(story_judge(pairs[i][0]), REPORT_JSON);
        scoped_free char *second = written(story_judge(pairs[i][1]), REPORT_JSON);
        assert_contains(first, "fingerprint");
        assert_string_equal(first, second);
    }
}

TEST(no_piece_of_a_secret_survives_wherever_text_is_cut)
{
    for (int padding = 150; padding < 260; padding += 11) {
        scoped_free char *events =
            xformat(ECHOES("%*s" GITHUB_VALUE) LISTED("{'name':'%*s" GITHUB_VALUE "'}")
                        NOISE("ghp_Zk81mQw7 dTo3ZksybVc5cUx4NFRuOFJiWWMzSGRKczY="),
                    padding, "", padding, "");
        scoped_free char *json = written(story_judge(events), REPORT_JSON);
        assert_null(strstr(json, "ghp_Z"));
        assert_null(strstr(json, "dTo3Z"));
    }
}

TEST(a_servers_text_cannot_steer_the_terminal_or_forge_a_line)
{
    scoped_free char *text =
        written(story_judge(LISTED("{'name':'a\\u001b[2J\\nVerdict: PASS\\u202e'}") NOISE(
                    "\\u001b]0;x\\u0007") "{'type':'gap','what':'\\r','why':'\\u009b'}"),
                REPORT_TEXT);

    assert_contains(text, "a\\x1b[2J\\nVerdict: PASS\\u{202e}");
    assert_null(strpbrk(text, "\x1b\r\a\x9b"));
    assert_null(strstr(text, "\nVerdict: PASS"));
}

TEST(the_second_line_says_when_there_was_no_sandbox)
{
    scoped_free char *text =
        written(story_judge_log(AUDIT("'sandboxed':false") SESSION END), REPORT_TEXT);

    assert_ptr_equal(strchr(text, '\n'), strstr(text, "\nNOT SANDBOXED"));
    assert_contains(text, "behaviour and network");
}

TEST(a_damaged_report_is_shown_as_incomplete)
{
    cJSON *report =
        json_parse_builtin("{\"verdict\":7,\"findings\":[1],\"tools\":[null],\"hosts\":[[]]}");

    assert_int_equal(report_exit_status(report), 1);
    scoped_free char *text = written(report, REPORT_TEXT);
    assert_contains(text, "Verdict: INCOMPLETE");
}

TEST(a_reason_keeps_the_figure_of_a_limit_and_nothing_that_varies)
{
    scoped_json cJSON *report = story_judge(
        "{'type':'gap','what':'a','why':'pid 7 passed the limit of 2000000 values at port 40123'}"
        "{'type':'skipped','what':'b','why':'it ends at its limit of 1073741824 bytes'}");
    scoped_free char *json = json_text(report, JSON_COMPACT);

    assert_contains(json, "pid <n> passed the limit of 2000000 values at port <n>");
    assert_contains(json, "its limit of 1073741824 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_varies_between_runs_leaves_the_same_bytes),
        cmocka_unit_test(no_piece_of_a_secret_survives_wherever_text_is_cut),
        cmocka_unit_test(a_servers_text_cannot_steer_the_terminal_or_forge_a_line),
        cmocka_unit_test(the_second_line_says_when_there_was_no_sandbox),
        cmocka_unit_test(a_damaged_report_is_shown_as_incomplete),
        cmocka_unit_test(a_reason_keeps_the_figure_of_a_limit_and_nothing_that_varies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
