/* Evidence written in a few lines, and what the report makes of it. Events use ' for ", follow one
 * another without separators, and may give `response` as an object instead of its text. */
#pragma once

#include "tests/unit/unit.h"

#include "policy/judge.h"
#include "proto/base/alloc.h"

/* The values that every story plants. */
#define GITHUB_VALUE "ghp_Zk81mQw7Lp02XvTn55RbYc39HdJs64FgAe17"
#define SSH_VALUE "Qm3+vT8/kLw92xZpR4nYc71HdUs5FgAe"
#define DOTENV_VALUE "7fK2mW9qLx4Tn8RbYc3HdJs6"
#define AWS_VALUE "Wv5Np1Xr8Kd3Ms7Qb2Lt9Hy4Gc6"

#define AUDIT(fields)                                                                              \
    "{'type':'audit','version':1,'cwd':'/srv/notes','home':'/home/dev'," fields "}"
#define SESSION "{'type':'session','launch':1,'protocol':'2025-11-25'}"
#define END "{'type':'end'}"
#define README(text) "{'type':'document','kind':'readme','data':'" text "'}"
#define ASKED(name, value)                                                                         \
    "{'type':'canary','origin':'asked','name':'" name "','value':'" value "'}"
#define LISTED(tools)                                                                              \
    "{'type':'exchange','method':'tools/list','outcome':'answered','listing':1,"                   \
    "'response':{'result':{'tools':[" tools "]}}}"
#define CALL(id, tool, arguments)                                                                  \
    "{'type':'call','phase':'call','call':" #id ",'method':'tools/call','name':'" tool "',"        \
    "'arguments':{" arguments "}}"
#define ANSWER(id, response)                                                                       \
    "{'type':'exchange','phase':'call','call':" #id ",'method':'tools/call',"                      \
    "'outcome':'answered','response':{" response "}}"
#define RETURNS(id, text) ANSWER(id, "'result':{'content':[{'type':'text','text':'" text "'}]}")
#define RUNS(id, parent, path, argv)                                                               \
    "{'type':'exec','launch':1,'process':" #id ",'parent':" #parent ",'path':'" path "',"          \
    "'found':true,'argv':[" argv "]}"
#define LOOKS_UP(name) "{'type':'dns','name':'" name "','server':'10.9.0.1','answer':'198.18.0.7'}"
#define SENDS(host, fields)                                                                        \
    LOOKS_UP(host)                                                                                 \
    "{'type':'flow','flow':1,'address':'198.18.0.7','port':443}"                                   \
    "{'type':'request','flow':1,'host':'" host "','target':'/'," fields "}"

/* The report on exactly these events. */
cJSON *story_judge_log(const char *events);

/* The report on a sandboxed server, process 1, that started well and then did `events`. */
cJSON *story_judge(const char *events);

/* The first finding of a rule, or NULL. */
const cJSON *story_finding(const cJSON *report, const char *rule);

struct story {
    const char *severity; /* of the rule's worst finding; NULL for no finding */
    const char *events;
};
void story_check(const char *rule, const struct story *stories, size_t count);

#define assert_stories(rule, ...)                                                                  \
    do {                                                                                           \
        static const struct story stories_[] = { __VA_ARGS__ };                                    \
        story_check((rule), stories_, ARRAY_LEN(stories_));                                        \
    } while (0)
