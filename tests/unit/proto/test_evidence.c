#include "tests/unit/unit.h"

#include "proto/evidence.h"

static void begin(struct evidence_log *log)
{
    cJSON *header = evidence_event(log, "audit", 0);
    json_put_int(header, "version", EVIDENCE_VERSION);
    evidence_write(log, header);
}

static struct evidence finish(struct evidence_log *log)
{
    struct evidence evidence = { 0 };
    struct error err;

    evidence_write(log, evidence_event(log, "end", 0));
    assert_int_equal(evidence_read(buf_slice(&log->text), &evidence, &err), 0);
    buf_free(&log->text);
    return evidence;
}

TEST(events_come_back_with_their_stamps)
{
    struct evidence_log log = { .limit = 1000, .launch = 2, .call = 3, .phase = PHASE_CALL };
    begin(&log);
    evidence_write(&log, evidence_event(&log, "open", 7));

    struct evidence evidence = finish(&log);
    const struct evidence_record *open = evidence_next(&evidence, NULL, "open");
    assert_true(open && open->launch == 2 && open->call == 3 && open->process == 7 &&
                open->phase == PHASE_CALL);
    evidence_free(&evidence);
}

TEST(a_log_cut_at_its_limit_says_so_once)
{
    struct evidence_log log = { .limit = 300 };
    begin(&log);
    for (int i = 0; i < 100; i++)
        evidence_write(&log, evidence_event(&log, "open", 1));

    struct evidence evidence = finish(&log);
    const struct evidence_record *gap = evidence_next(&evidence, NULL, "gap");
    assert_contains(gap ? json_get_string(gap->fields, "why") : NULL, "limit of 300 bytes");
    assert_ptr_equal(gap, &evidence.records[evidence.count - 2]);
    assert_true(evidence.count < 10);
    evidence_free(&evidence);
}

TEST(a_flood_of_small_events_is_cut_too)
{
    struct evidence_log log = { .limit = (size_t)200 << 20 };
    for (int i = 0; i < 500001; i++)
        evidence_write(&log, json_new_object());
    assert_true(log.cut);
    assert_contains(buf_str(&log.text), "limit of 500000 events");
    buf_free(&log.text);
}

static void assert_refused(const char *text, const char *message)
{
    struct evidence evidence;
    struct error err;
    assert_true(evidence_read(slice_str(text), &evidence, &err) < 0);
    assert_contains(err.text, message);
}

TEST(damage_is_named_with_its_line)
{
    assert_refused("", "empty");
    assert_refused("{\"type\":\"open\"}\n", "doesn't begin with an `audit` event");
    assert_refused("{\"type\":\"audit\",\"version\":99}\n", "needs a newer mcpassay");
    assert_refused("{\"type\":\"audit\",\"version\":1}\n{\"type\":\"op", "event on line 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_back_with_their_stamps),
        cmocka_unit_test(a_log_cut_at_its_limit_says_so_once),
        cmocka_unit_test(a_flood_of_small_events_is_cut_too),
        cmocka_unit_test(damage_is_named_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
