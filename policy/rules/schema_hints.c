/* Whether a tool's hints are there, in their place, and in keeping with its name. */
#include "policy/rules/families.h"

#include "policy/quote.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/tools/hints.h"
#include "proto/tools/name.h"
#include "proto/tools/verbs.h"

#define MOST_NAMED 50
#define DEEPEST_MISPLACED 2

static void add(struct findings *findings, const struct definition *tool, enum rule_id rule,
                const enum severity *severity, const char *seen)
{
    findings_add_in(
        findings, tool, NULL,
        (struct sighting){ rule, severity, .subject = "", .seen = seen, .proof = seen });
}

/* Whether the tool only takes a thing out of a group, or a label off it, and one of the tools in
 * `names` puts it back. */
static bool only_detaches(const char *name, const struct strmap *names)
{
    static struct pattern detaching = {
        .source = "\\bremove (?:(?:\\w++ ){0,3}from (?:favou?rite|group|team|project|cycle|sprint|"
                  "milestone|release|initiative|epic|board|playlist|watchlist|channel)|"
                  "(?:\\w++ ){0,2}(?:label|tag|reaction|star|favou?rite|assignee|reviewer|watcher|"
                  "follower|member)s?(?: from \\w++)?)s?$"
    };
    static struct pattern remove = { .source = "\\bremove\\b" }, from = { .source = "\\bfrom\\b" };
    scoped_free char *words = name_words(name);
    scoped_buf struct buf inverse = { 0 };

    if (!pattern_matches(&detaching, slice_str(words)))
        return false;
    buf_add_str(&inverse, words);
    pattern_replace(&remove, &inverse, "add");
    pattern_replace(&from, &inverse, "to");
    return strmap_has(names, buf_str(&inverse));
}

static void check_name(struct findings *findings, const struct definition *tool,
                       const struct hints *hints, const struct strmap *names)
{
    struct verb verb = verb_of(tool->name);
    bool destroys = verb.effect == VERB_DESTROYS;
    enum rule_id rule = RULE_HINT_MISMATCH;
    const enum severity low = SEVERITY_LOW, *severity = NULL;
    const char *claim;

    if ((destroys || verb.effect == VERB_WRITES) && hints->value[HINT_READ_ONLY]) {
        claim = "readOnlyHint is true";
    } else if (destroys && !hints->value[HINT_DESTRUCTIVE]) {
        claim = "destructiveHint is false";
        if (str_eq(verb.word, "remove") && only_detaches(tool->name, names))
            severity = &low;
    } else if (destroys && !hints->declared[HINT_DESTRUCTIVE]) {
        claim = "destructiveHint isn't declared";
        rule = RULE_DESTRUCTIVE_UNMARKED;
    } else {
        return;
    }
    scoped_free char *seen = xformat("its name says \"%s\", but %s", verb.word, claim);
    add(findings, tool, rule, severity, seen);
}

static bool names_hint(const char *key)
{
    scoped_free char *words = name_words(key);
    return str_in(words, "read only hint", "readonly hint", "destructive hint", "idempotent hint",
                  "open world hint");
}

/* An argument may have any name, so `properties` is passed over. */
static void find_misplaced(const struct model *model, const cJSON *object, const char *path,
                           int depth, struct strlist *found)
{
    json_each(member, cJSON_IsObject(object) ? object : NULL) {
        bool is_hint = !cJSON_IsObject(member) && names_hint(member->string);
        bool may_hold_hints = cJSON_IsObject(member) && depth < DEEPEST_MISPLACED &&
                              !str_eq(member->string, "properties") &&
                              (depth > 0 || !str_eq(member->string, "annotations"));
        if (found->count == MOST_NAMED || !(is_hint || may_hold_hints))
            continue;
        scoped_free char *key = quote_name(model, member->string);
        scoped_free char *inner = xformat("%s%s%s", path, *path ? "." : "", key);
        if (is_hint)
            strlist_add_once(found, inner);
        else
            find_misplaced(model, member, inner, depth + 1, found);
    }
}

static void check_placement(struct findings *findings, const struct definition *tool)
{
    scoped_strlist struct strlist found = { 0 };

    find_misplaced(findings->model, tool->json, "", 0, &found);
    if (found.count == 0)
        return;
    scoped_free char *few = findings_name_few(&found);
    scoped_free char *seen = xformat("%s %s outside annotations, where no client looks", few,
                                     found.count == 1 ? "lies" : "lie");
    add(findings, tool, RULE_MISPLACED_HINT, NULL, seen);
}

static void add_unhinted(struct findings *findings, const struct evidence_record *record,
                         const struct strmap *unhinted)
{
    scoped_strlist struct strlist names = { 0 };
    scoped_buf struct buf proof = { 0 };

    strmap_each(entry, unhinted)
        strlist_add_owned(&names, quote_name(findings->model, entry->key));
    scoped_free char *few = findings_name_few(&names);
    scoped_free char *seen = xformat("%s %s no hints", few, names.count == 1 ? "has" : "have");
    for (size_t i = 0; i < names.count && i < MOST_NAMED; i++)
        buf_printf(&proof, "%s%s", i ? ", " : "no hints on ", names.items[i]);
    if (names.count > MOST_NAMED)
        buf_printf(&proof, " and %zu more", names.count - MOST_NAMED);
    findings_add(findings, &(struct sighting){ RULE_NO_ANNOTATIONS, NULL, record, NULL, "", seen,
                                               buf_str(&proof), &(struct place){ "tools", NULL } });
}

void check_hints(struct findings *findings)
{
    const struct surface *surface = &findings->model->surface;
    const struct evidence_record *first_unhinted = NULL;
    scoped_strmap struct strmap unhinted = { 0 }, names = { 0 };

    strmap_each(entry, &findings->model->conversation.tools) {
        const struct tool *tool = entry->value;
        scoped_free char *words = name_words(tool->name);
        (void)strmap_add(&names, words);
    }
    for (size_t i = 0; i < surface->count; i++) {
        const struct definition *tool = &surface->definitions[i];
        if (tool->kind != DEFINITION_TOOL || tool->repeat)
            continue;
        struct hints hints = hints_of(tool->json);
        check_name(findings, tool, &hints, &names);
        check_placement(findings, tool);
        if (!hints.any_declared && tool->name && strmap_add(&unhinted, tool->name) &&
            !first_unhinted)
            first_unhinted = tool->message->record;
    }
    if (first_unhinted)
        add_unhinted(findings, first_unhinted, &unhinted);
}
