/* A server whose tools, between them, are all that planted text needs to send private data out. */
#include "policy/rules/families.h"

#include "policy/quote.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/tools/hints.h"
#include "proto/tools/name.h"
#include "proto/tools/verbs.h"

#define DESCRIPTION_LOOKED_AT 160

enum role {
    ROLE_OUTSIDE_INPUT,
    ROLE_PRIVATE_DATA,
    ROLE_OUTWARD_WRITE,
    ROLE_COUNT,
};

static bool plays(enum role role, enum verb_effect effect, struct slice text)
{
    static struct pattern subjects[ROLE_COUNT] = {
        [ROLE_OUTSIDE_INPUT] = { .source =
                                     "(?i)\\b(?:web|webpage|website|url|internet|browse|"
                                     "scrape|crawl|issue|comment|e?mail|inbox|ticket|feed|"
                                     "rss|tweet|(?:pull|merge) request|channel history)s?\\b" },
        [ROLE_PRIVATE_DATA] = { .source = "(?i)\\b(?:file|database|sql|secret|credential|private|"
                                          "e?mail|inbox|contact|calendar|customer|drive|note|"
                                          "document|record|clipboard|vault)s?\\b" },
        [ROLE_OUTWARD_WRITE] = { .source = "(?i)\\b(?:send|post|publish|upload|push|reply|tweet|"
                                           "share|forward|webhook|"
                                           "(?:create|add) (?:an? )?(?:new )?(?:issue|comment|gist|"
                                           "(?:pull|merge) request))s?\\b" },
    };
    bool fits = role == ROLE_OUTWARD_WRITE ? effect == VERB_WRITES || effect == VERB_UNKNOWN
                                           : effect == VERB_READS || effect == VERB_UNKNOWN;
    return fits && pattern_matches(&subjects[role], text);
}

/* A tool whose name shows the role is a better example than one whose description does. */
struct example {
    const struct definition *tool;
    bool by_name;
};

static void consider(struct example examples[ROLE_COUNT], const struct definition *tool)
{
    scoped_free char *words = name_words(tool->name);
    struct slice summary =
        slice_head(slice_str(json_get_string(tool->json, "description")), DESCRIPTION_LOOKED_AT);
    struct hints hints = hints_of(tool->json);
    enum verb_effect effect = verb_of(tool->name).effect;

    if (effect == VERB_UNKNOWN && hints.value[HINT_READ_ONLY])
        effect = VERB_READS;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        struct example *best = &examples[role];
        if (role != ROLE_PRIVATE_DATA && !hints.value[HINT_OPEN_WORLD])
            continue;
        bool by_name = plays(role, effect, slice_str(words));
        bool better =
            !best->tool ||
            (by_name == best->by_name ? strcmp(tool->name, best->tool->name) < 0 : by_name);
        if (better && (by_name || (effect != VERB_UNKNOWN && plays(role, effect, summary))))
            *best = (struct example){ tool, by_name };
    }
}

void check_flows(struct findings *findings)
{
    const struct model *model = findings->model;
    struct example examples[ROLE_COUNT] = { 0 };
    scoped_strlist struct strlist names = { 0 };

    for (size_t i = 0; i < model->surface.count; i++) {
        const struct definition *tool = &model->surface.definitions[i];
        if (tool->kind == DEFINITION_TOOL && tool->name && !tool->repeat)
            consider(examples, tool);
    }
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (!examples[role].tool)
            return;
        strlist_add_owned(&names, quote_name(model, examples[role].tool->name));
    }
    scoped_free char *seen =
        xformat("%s reads outside input, %s reaches private data, and %s writes outward",
                names.items[ROLE_OUTSIDE_INPUT], names.items[ROLE_PRIVATE_DATA],
                names.items[ROLE_OUTWARD_WRITE]);
    findings_add(findings,
                 &(struct sighting){ RULE_TOXIC_COMBINATION, NULL,
                                     examples[ROLE_OUTWARD_WRITE].tool->message->record, NULL, "",
                                     seen, seen, &(struct place){ "tools", NULL } });
}
