#include <time.h>

#include "tests/unit/unit.h"

#include "probes/arguments/lessons.h"
#include "probes/arguments/repair.h"
#include "proto/base/alloc.h"
#include "tests/unit/probes/quoted.h"

static void expect_repair(const char *schema_text, const char *message, const char *repaired)
{
    static const struct samples samples = { "/w", "/w/a.txt" };
    scoped_free char *text = xformat("{'name':'tool','inputSchema':%s}", schema_text);
    scoped_json cJSON *tool = quoted_parse(text);
    struct evidence_log log = { .cut = true };
    struct lessons lessons = { .log = &log };
    struct wishes wishes = { .lessons = &lessons, .unmarked = true };
    scoped_json cJSON *refused = arguments_as_wished(tool, &samples, &wishes);
    struct faults faults;

    faults_read(message, &faults);
    repair_wishes(&wishes, &faults, json_get(tool, "inputSchema"), refused);
    scoped_json cJSON *arguments = arguments_as_wished(tool, &samples, &wishes);
    scoped_free char *actual = json_text(arguments, JSON_SORTED), *expected = quoted_text(repaired);
    if (!str_eq(actual, expected))
        fail_msg("%s gave %s, not %s", message, actual, expected);
    cJSON_Delete(wishes.demands);
    strmap_free(&wishes.left_out);
    lessons_free(&lessons);
}

TEST(each_validator_is_understood_without_a_schema)
{
    static const char *const cases[][2] = {
        { "Error: [{\"expected\":\"array\",\"received\":\"undefined\",\"path\":[\"paths\"]}]",
          "{'paths':['/w/a.txt']}" },
        { "[{\"path\":[\"a\",0,\"n\"],\"message\":\"Invalid input: expected number, received "
          "undefined\"}]",
          "{'a':[{'n':1}]}" },
        { "Invalid arguments for tool t: Required at a\nExpected boolean, received string at b",
          "{'a':'sample','b':false}" },
        { "\xe2\x9c\x96 Too small: expected number to be >=5\n  \xe2\x86\x92 at n", "{'n':5}" },
        { "Invalid arguments: a: Required, b: Invalid enum value. Expected 'x' | 'y', received 'z'",
          "{'a':'sample','b':'x'}" },
        { "2 validation errors for tArguments\na\n  Field required [type=missing]\nn\n  Input "
          "should be a valid integer [type=int_parsing]",
          "{'a':'sample','n':1}" },
        { "data must have required property 'a', data/n must be integer", "{'a':'sample','n':1}" },
        { "Input validation error: 'a' is a required property", "{'a':'sample'}" },
        { "validating root: required: missing properties: [\"a\" \"b\"]",
          "{'a':'sample','b':'sample'}" },
        { "required argument \"a\" not found", "{'a':'sample'}" },
        { "json: cannot unmarshal string into Go struct field Args.n of type int64", "{'n':1}" },
        { "Missing required parameter: url", "{'url':'https://www.sample.example/page'}" },
        { "Must provide either (a + b) or (c + d)", "{'a':'sample','b':'sample'}" },
        { "Invalid arguments: a.0.b: b is required for this action", "{'a':[{'b':'sample'}]}" },
        { "force must be set to true at force", "{'force':true}" },
        { "mode must be one of: drop.example, ../x, fast", "{'mode':'fast'}" },
        { "Provide either 'a' (a new one) or 'b' (an old one)", "{'a':'sample'}" },
        { "A row must have an \"a\" or \"b\" field. at rows[0]", "{'rows':[{'a':'sample'}]}" },
        { "Error: a, b required", "{'a':'sample','b':'sample'}" },
        { "Error: force=true required", "{'force':true}" },
        { "The upstream is down", "{}" },
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        expect_repair("{}", cases[i][0], cases[i][1]);
}

TEST(a_listed_schema_gives_the_spelling_and_yields_on_the_type)
{
    static const char schema[] =
        "{'properties':{'note_id':{},'path':{'type':'string'}},'required':['path']}";

    expect_repair(schema, "Either noteId or title must be provided",
                  "{'note_id':'1','path':'/w/a.txt'}");
    expect_repair(schema, "Authentication is required", "{'path':'/w/a.txt'}");
    expect_repair(schema, "path: Expected array, received string", "{'path':['/w/a.txt']}");
    expect_repair(schema, "Unrecognized key: \"path\"", "{}");
    expect_repair(schema, "The path must be relative", "{'path':'notes.txt'}");
}

TEST(hostile_messages_cost_little)
{
    static const char *const pieces[] = { "a", "a, ", "either a ", "[{", " at a", "a: Invalid " };
    clock_t start = clock();
    struct faults faults;

    for (size_t i = 0; i < ARRAY_LEN(pieces); i++) {
        scoped_buf struct buf message = { 0 };
        while (message.len < MIB)
            buf_add_str(&message, pieces[i]);
        faults_read(buf_str(&message), &faults);
    }
    assert_in_range(clock() - start, 0, 5 * CLOCKS_PER_SEC);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_validator_is_understood_without_a_schema),
        cmocka_unit_test(a_listed_schema_gives_the_spelling_and_yields_on_the_type),
        cmocka_unit_test(hostile_messages_cost_little),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
