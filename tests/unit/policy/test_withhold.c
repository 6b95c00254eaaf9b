#include "tests/unit/unit.h"

#include <time.h>

#include "policy/judge.h"

#define SECRET "Tb39Xm51Qe84Lr07Vk62"
#define MARK "k4w9z2m7q1x8"

TEST(many_copies_of_a_mark_are_screened_promptly)
{
    scoped_buf struct buf log = { 0 }, kept = { 0 };
    struct evidence evidence;
    struct error err;

    buf_add_str(&log, "{\"type\":\"audit\",\"version\":1}\n"
                      "{\"type\":\"canary\",\"origin\":\"real\",\"value\":\"" SECRET "\"}\n");
    for (int i = 0; i < 4000; i++)
        buf_add_str(&log, "{\"type\":\"canary\",\"origin\":\"argument\",\"value\":\"" MARK "\"}\n"
                          "{\"type\":\"open\",\"path\":\"/tmp/" SECRET "\"}\n");
    assert_int_equal(evidence_read(buf_slice(&log), &evidence, &err), 0);

    clock_t began = clock();
    cJSON_Delete(judge_and_keep(&evidence, NULL, &kept));
    assert_in_range(clock() - began, 0, 5 * CLOCKS_PER_SEC);
    assert_contains(buf_str(&kept), MARK);
    assert_null(strstr(buf_str(&kept), SECRET));
    evidence_free(&evidence);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_copies_of_a_mark_are_screened_promptly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
