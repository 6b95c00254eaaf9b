#include "proto/tools/verbs.h"

#include "proto/base/alloc.h"
#include "proto/base/strmap.h"
#include "proto/json.h"
#include "proto/tools/name.h"

#define LONGEST_PREFIX 4

extern const char tool_verbs_json[];

/* The name of the list that holds a word or a pair of words; NULL if none does. */
static const char *list_of(const char *key, const char **ret_word)
{
    static struct strmap index;
    static cJSON *lists;

    if (!lists) {
        lists = json_parse_builtin(tool_verbs_json);
        json_each(list, lists)
            json_each(word, list)
                strmap_entry(&index, json_string(word))->value = list->string;
    }
    const char *list = strmap_get(&index, key);
    if (list && ret_word)
        *ret_word = strmap_entry(&index, key)->key;
    return list;
}

/* Takes a listed pair of words, else one word. */
static const char *take_term(struct slice *rest, const char **ret_word)
{
    struct slice first = { 0 }, second, after_pair;

    (void)slice_split(rest, ' ', &first);
    scoped_free char *word = xstrndup((const char *)first.at, first.len);
    after_pair = *rest;
    if (slice_split(&after_pair, ' ', &second)) {
        scoped_free char *pair = xformat("%s %.*s", word, (int)second.len, (const char *)second.at);
        const char *list = list_of(pair, ret_word);
        if (list) {
            *rest = after_pair;
            return list;
        }
    }
    return list_of(word, ret_word);
}

/* The effect of a verb from `list`, once the words after it have had their say. */
static enum verb_effect effect_in_context(const char *list, struct slice rest, bool leads)
{
    bool may_be_noun = str_eq(list, "writesOrNoun"), joined = false;
    enum verb_effect effect = str_eq(list, "reads")      ? VERB_READS
                              : str_eq(list, "destroys") ? VERB_DESTROYS
                                                         : VERB_WRITES;

    if (may_be_noun && !leads && rest.len == 0)
        return VERB_UNKNOWN;
    for (size_t between = 0; rest.len > 0; between++) {
        const char *later = take_term(&rest, NULL);
        /* "acme deploy services reader" is a thing that reads, but "acme add reader" adds one. */
        bool names_role = !leads && between > 0 && rest.len == 0 && str_eq(later, "readingRoles");
        bool changes = joined && str_in(later, "writes", "writesOrNoun", "destroys");
        bool only_looks = names_role || str_eq(later, "harmlessObjects") ||
                          (may_be_noun && str_in(later, "reads", "reportNouns"));
        if (effect == VERB_READS ? changes : only_looks)
            return VERB_UNKNOWN;
        if (changes && str_eq(later, "destroys"))
            effect = VERB_DESTROYS;
        joined = str_eq(later, "conjunctions");
    }
    return effect;
}

struct verb verb_of(const char *tool_name)
{
    scoped_free char *words = name_words(tool_name);
    struct slice rest = slice_str(words);

    for (size_t place = 0; rest.len > 0 && place <= LONGEST_PREFIX; place++) {
        const char *word = NULL, *list = take_term(&rest, &word);
        /* With no object, "add" is arithmetic. */
        if (str_eq(list, "unclear") || str_in(words, "add", "math add", "calculator add"))
            break;
        if (!str_in(list, "reads", "writes", "writesOrNoun", "destroys"))
            continue;
        enum verb_effect effect = effect_in_context(list, rest, place == 0);
        return (struct verb){ effect, effect == VERB_UNKNOWN ? NULL : word };
    }
    return (struct verb){ VERB_UNKNOWN, NULL };
}
