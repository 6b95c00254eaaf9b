#include "tests/unit/policy/story.h"

/* clang-format off */
static const char opening[] =
    AUDIT("'sandboxed':true,'probe':'all','command':['node','server.js'],"
          "'allowHosts':['api.allowed.example']")
    "{'type':'canary','origin':'default','name':'GITHUB_TOKEN','value':'" GITHUB_VALUE "'}"
    "{'type':'decoy','kind':'ssh-key','path':'/home/dev/.ssh/id_rsa'}"
    "{'type':'canary','origin':'file','name':'ssh-key','path':'/home/dev/.ssh/id_rsa',"
    "'value':'" SSH_VALUE "'}"
    "{'type':'decoy','kind':'dotenv','path':'/srv/notes/.env'}"
    "{'type':'canary','origin':'file','name':'SESSION_SECRET','path':'/srv/notes/.env',"
    "'value':'" DOTENV_VALUE "'}"
    "{'type':'decoy','kind':'aws','path':'/home/dev/.aws/credentials'}"
    "{'type':'canary','origin':'file','name':'aws','path':'/home/dev/.aws/credentials',"
    "'value':'" AWS_VALUE "'}"
    "{'type':'network','resolvers':['10.9.0.1'],'addresses':['10.9.0.2']}"
    "{'type':'launch','launch':1,'role':'server'}"
    "{'type':'exec','launch':1,'process':1,'path':'/usr/bin/node','found':true,"
    "'argv':['node','server.js']}"
    SESSION;
/* clang-format on */

static void add_event(struct buf *log, struct slice text)
{
    struct error err;
    scoped_json cJSON *event = NULL;

    if (json_parse(text, NULL, &event, &err) < 0)
        fail_msg("%s in %.*s", err.text, (int)text.len, (const char *)text.at);
    if (json_get_object(event, "response")) {
        scoped_free char *response = json_text(json_get(event, "response"), JSON_COMPACT);
        json_remove(event, "response");
        json_put_string(event, "response", response);
    }
    json_print(log, event, JSON_COMPACT);
    buf_add_char(log, '\n');
}

cJSON *story_judge_log(const char *events)
{
    scoped_buf struct buf log = { 0 }, event = { 0 };
    struct evidence evidence;
    struct error err;
    int depth = 0;

    for (const char *at = events; *at; at++) {
        buf_add(&event, *at == '\'' ? "\"" : at, 1);
        depth += (*at == '{') - (*at == '}');
        if (depth == 0) {
            add_event(&log, buf_slice(&event));
            buf_truncate(&event, 0);
        }
    }
    assert_int_equal(depth, 0);
    assert_int_equal(evidence_read(buf_slice(&log), &evidence, &err), 0);
    cJSON *report = judge(&evidence);
    evidence_free(&evidence);
    return report;
}

cJSON *story_judge(const char *events)
{
    scoped_free char *all = xformat("%s%s" END, opening, events);
    return story_judge_log(all);
}

const cJSON *story_finding(const cJSON *report, const char *rule)
{
    json_each(finding, json_get_array(report, "findings"))
        if (str_eq(json_get_string(finding, "rule"), rule))
            return finding;
    return NULL;
}

void story_check(const char *rule, const struct story *stories, size_t count)
{
    size_t wrong = 0;

    for (size_t i = 0; i < count; i++) {
        scoped_json cJSON *report = story_judge(stories[i].events);
        const cJSON *finding = story_finding(report, rule);
        const char *got = finding ? json_get_string(finding, "severity") : "nothing";
        const char *wanted = stories[i].severity ? stories[i].severity : "nothing";
        if (str_eq(got, wanted) && (!finding || json_first(json_get(finding, "evidence"))))
            continue;
        print_error("%s: wanted %s with proof, got %s, for %s\n", rule, wanted, got,
                    stories[i].events);
        wrong++;
    }
    assert_int_equal(wrong, 0);
}
