/* A launch command, one word on each line, read through its wrappers and shell scripts. */
#include "daemon/cli/plan/script.h"
#include "policy/launch/command.h"
#include "policy/launch/literals.h"
#include "policy/launch/shell.h"
#include "tests/fuzz/fuzz.h"

static bool visit_command(void *context __attribute__((unused)), char *const *words, bool fed)
{
    REQUIRE(words && words[0]);
    return fed || str_eq(words[0], "curl");
}

static void check_literals(cJSON *audit)
{
    struct evidence_record first = { "audit", .fields = audit };
    struct strmap found = { 0 };

    literals_find(&(struct evidence){ &first, 1 }, &found);
    strmap_each(secret, &found)
        REQUIRE(secret->key[0] && secret->value);
    strmap_free_values(&found, free);
}

FUZZ_TARGET(launch, FUZZ_BYTES)
{
    scoped_launch_command struct launch_command command = { 0 };
    scoped_json cJSON *audit = json_new_object();
    scoped_strlist struct strlist words = { 0 }, shell_words = { 0 };
    scoped_free char *code = text_of(input);

    (void)shell_split(input, visit_command, NULL);
    split_shell_code(code, &shell_words);
    for (struct slice line; slice_split(&input, '\n', &line);)
        strlist_add_owned(&words, text_of(line));
    if (words.count == 0)
        return;
    REQUIRE(skip_env(&words) <= words.count);

    json_put_strings(audit, "command", &words);
    launch_command_read(&command, json_get(audit, "command"));
    for (size_t i = 0; i < command.package_count; i++)
        REQUIRE(command.packages[i].spec);
    check_literals(audit);
}
