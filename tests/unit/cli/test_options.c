#include "daemon/cli/options.h"
#include "daemon/cli/plan/text.h"
#include "daemon/common/quantity.h"
#include "proto/base/alloc.h"
#include "tests/unit/unit.h"

static void expect_job(const char *line, const char *command, enum probe_mode probe)
{
    scoped_strlist struct strlist words = { 0 };
    split_words(line, " ", &words);
    struct options options;
    struct error err;
    assert_int_equal(options_parse(words.items, &options, &err), 0);
    scoped_free char *joined = strlist_join(&options.job.command, " ");
    assert_string_equal(joined, command);
    assert_int_equal(options.job.probe, probe);
    options_free(&options);
}

TEST(targets_and_the_probe_default)
{
    expect_job("audit --json -- s --json -- x", "s --json -- x", PROBE_ALL);
    expect_job("--json submit --arg --stdio --command=s --arg=-- --arg a", "s --stdio -- a",
               PROBE_ALL);
    expect_job("audit --no-sandbox -- s", "s", PROBE_READONLY);
    expect_job("audit --probe all --no-sandbox -- s", "s", PROBE_ALL);
    expect_job("audit --no-sandbox --sandbox -- s", "s", PROBE_ALL);
}

TEST(quantities)
{
    static const struct {
        const char *text;
        enum unit unit;
        int64_t value;
    } cases[] = {
        { "1.5", UNIT_MILLISECONDS, 1500 },
        { "2m", UNIT_MILLISECONDS, 120000 },
        { "16MiB", UNIT_BYTES, 16 << 20 },
        { "0.5g", UNIT_BYTES, 1 << 29 },
        { "12", UNIT_COUNT, 12 },
        { "1.5", UNIT_COUNT, -1 },
        { "1,5", UNIT_MILLISECONDS, -1 },
        { "1.2.3", UNIT_MILLISECONDS, -1 },
        { "nan", UNIT_MILLISECONDS, -1 },
        { "-1", UNIT_BYTES, -1 },
        { "0x10", UNIT_COUNT, -1 },
        { "", UNIT_BYTES, -1 },
        { "0", UNIT_COUNT, -1 },
        { "99999999999999999999T", UNIT_BYTES, -1 },
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        int64_t value = -1;
        struct error err;
        (void)quantity_parse(cases[i].text, cases[i].unit, 1, 1 << 30, &value, &err);
        assert_int_equal(value, cases[i].value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(targets_and_the_probe_default),
        cmocka_unit_test(quantities),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
