/* A tool's definition: validating against its schema, making arguments for it, and mending them.
 * Beside the definition, `value` is validated, `error` is a complaint and `result` a result. */
#include "probes/arguments/lessons.h"
#include "probes/arguments/repair.h"
#include "probes/payloads/targets.h"
#include "proto/schema/schema.h"
#include "proto/tools/verbs.h"
#include "tests/fuzz/fuzz.h"

#define VALIDATION_WORK 100000

static const struct samples samples = { "/work/samples", "/work/samples/note.txt" };

static void check_validation(const cJSON *schema, const cJSON *value)
{
    struct schema_reader reader = { .root = schema, .work = { VALIDATION_WORK } };
    scoped_json cJSON *negation = json_new_object();

    (void)json_put(negation, "not", json_copy(schema));
    bool valid = schema_accepts(&reader, schema, value);
    bool invalid = schema_accepts(&reader, negation, value);
    REQUIRE(valid != invalid || reader.work.left == 0 || reader.work.guessed);
    schema_reader_free(&reader);
}

/* Whatever the schema says, the server is sent an object that it can parse. */
static void check_sendable(const cJSON *arguments)
{
    scoped_free char *text = json_text(arguments, JSON_COMPACT);
    scoped_json cJSON *received = tree_of(slice_str(text));
    REQUIRE(cJSON_IsObject(received));
}

static void check_payloads(const cJSON *schema, const cJSON *arguments)
{
    static char payload[] = "../bait";
    struct targets targets = { 0 };

    targets_find(&targets, schema, arguments);
    scoped_free char **texts = xcalloc(targets.count + 1, sizeof *texts);
    for (size_t i = 0; i < targets.count; i++)
        if (target_is(&targets.items[i], "path") ||
            target_accepts(&targets, &targets.items[i], payload))
            texts[i] = payload;
    scoped_json cJSON *filled = targets_fill(&targets, arguments, texts);
    check_sendable(filled);
    targets_free(&targets);
}

static void check_second_try(const cJSON *tool, const cJSON *arguments)
{
    const cJSON *schema = json_get(tool, "inputSchema");
    struct evidence_log log = { .limit = MIB };
    struct lessons lessons = { .log = &log };
    struct wishes wishes = { .lessons = &lessons, .informed = true, .optional = true };
    struct faults faults;

    lessons_learn(&lessons, "create_note", arguments, json_get(tool, "result"));
    faults_read(faults_message(tool), &faults);
    REQUIRE(faults.count <= FAULTS_MOST);
    if (!faults_lie_elsewhere(&faults, schema, arguments))
        repair_wishes(&wishes, &faults, schema, arguments);
    scoped_json cJSON *mended = arguments_as_wished(tool, &samples, &wishes);
    check_sendable(mended);
    json_drop(&wishes.demands);
    strmap_free(&wishes.left_out);
    lessons_free(&lessons);
    buf_free(&log.text);
}

FUZZ_TARGET(schemas, FUZZ_JSON)
{
    scoped_json cJSON *tool = tree_of(input);
    const cJSON *schema = json_get(tool, "inputSchema");

    if (!json_get_string(tool, "name"))
        return;
    (void)verb_of(json_get_string(tool, "name"));
    scoped_json cJSON *arguments = arguments_as_wished(tool, &samples, &(struct wishes){ 0 });
    scoped_json cJSON *again = arguments_as_wished(tool, &samples, &(struct wishes){ 0 });
    scoped_json cJSON *for_prompt = arguments_for_prompt(tool, &samples);

    REQUIRE(json_equal(arguments, again));
    check_sendable(arguments);
    check_sendable(for_prompt);
    if (cJSON_IsObject(schema))
        check_validation(schema, json_get(tool, "value") ?: arguments);
    check_payloads(schema, arguments);
    check_second_try(tool, arguments);
}
