#include "probes/arguments/lessons.h"

#include "probes/arguments/words.h"
#include "proto/base/alloc.h"
#include "proto/tools/cue.h"
#include "proto/tools/name.h"

#define MOST_LESSONS 512
#define MOST_PER_CALL 8
#define MOST_VALUES_VISITED 400
#define MOST_DEPTH 6
#define NAME_BYTES 80
#define RESULT_BYTES (64 * KIB)
#define TEXT_BYTES (2 * KIB)
#define STEM_LETTERS 5

#define ID_WORDS "id uuid uid handle session"
#define NAMING_WORDS ID_WORDS " name title key slug label tag"
#define COMMON_WORDS "id uuid uid name key get list create add new set update delete remove by to"

enum fit {
    FIT_NAMING = 1, /* both name something */
    FIT_SUBJECT = 2,
    FIT_LAST_WORD = 3,
    FIT_WHOLE = 6,
    FIT_ENOUGH = FIT_NAMING + FIT_SUBJECT,
};

struct lesson {
    struct strlist key, subject; /* the words of its own name, and of all that it was found under */
    char *value;
    bool ours;
};

struct learning {
    struct lessons *lessons;
    const char *tool;
    bool ours;
    size_t room, visits;
};

void lessons_free(struct lessons *lessons)
{
    for (size_t i = 0; i < lessons->count; i++) {
        strlist_free(&lessons->items[i].key);
        strlist_free(&lessons->items[i].subject);
        free(lessons->items[i].value);
    }
    free(lessons->items);
    strmap_free(&lessons->known);
    strmap_free(&lessons->borrowed);
}

static void keep(struct learning *learning, const char *parent, const char *key, struct slice value)
{
    struct lessons *lessons = learning->lessons;

    if (learning->room == 0 || lessons->count == MOST_LESSONS || strlen(key) > NAME_BYTES ||
        !words_end_in(key, NAMING_WORDS) || words_mention(key, "pid process secret api access") ||
        (learning->ours ? value.len > NAME_BYTES || slice_contains(value, "/")
                        : !name_is_plain(value)))
        return;
    scoped_free char *identity = xformat("%s %.*s", key, (int)value.len, value.at);
    if (!strmap_add(&lessons->known, identity))
        return;
    struct lesson *lesson = array_push(lessons->items, lessons->count);
    words_of_name(key, &lesson->key);
    words_of_name(key, &lesson->subject);
    words_of_name(parent, &lesson->subject);
    words_of_name(learning->tool, &lesson->subject);
    lesson->value = xstrndup((const char *)value.at, value.len);
    lesson->ours = learning->ours;
    learning->room--;
}

static void learn_tree(struct learning *learning, const cJSON *tree, const char *parent, int depth)
{
    json_each(item, depth < MOST_DEPTH ? tree : NULL) {
        if (++learning->visits > MOST_VALUES_VISITED)
            return;
        scoped_free char *number =
            cJSON_IsNumber(item) && !learning->ours ? json_text(item, JSON_COMPACT) : NULL;
        if (item->string && (number || json_string(item)))
            keep(learning, parent, item->string, slice_str(number ? number : json_string(item)));
        learn_tree(learning, item, item->string ? item->string : parent, depth + 1);
    }
}

static void learn_text(struct learning *learning, struct slice text)
{
    static struct cue labelled = {
        "(?i)\\b(?<key>(?:[a-z]{1,20}[ _]?)?(?:id|session|handle))\\b[:=# ]+[\"'`]?"
        "(?<value>(?=[\\w-]*\\d)[\\w-]++)(?![./@:]\\w)"
    };
    scoped_json cJSON *tree = NULL;
    struct error ignored;

    if (text.len <= RESULT_BYTES && json_parse(text, NULL, &tree, &ignored) == 0) {
        learn_tree(learning, tree, NULL, 0);
        return;
    }
    for (struct cue_match at = { 0 }; cue_next(&labelled, slice_head(text, TEXT_BYTES), &at);) {
        struct slice label = cue_part(&at, "key");
        scoped_free char *key = xstrndup((const char *)label.at, label.len);
        keep(learning, NULL, key, cue_part(&at, "value"));
    }
}

void lessons_learn(struct lessons *lessons, const char *tool, const cJSON *arguments,
                   const cJSON *result)
{
    struct learning ours = { lessons, tool, true, MOST_PER_CALL };
    struct learning theirs = { lessons, tool, false, MOST_PER_CALL };
    const cJSON *content = json_first(json_get_array(result, "content"));

    learn_tree(&ours, arguments, NULL, 0);
    learn_tree(&theirs, json_get(result, "structuredContent"), NULL, 0);
    learn_text(&theirs, slice_str(json_get_string(content, "text")));
}

/* Loose enough for "entity" and "entities", or "note" and "notes". */
static bool is_same_word(const char *a, const char *b)
{
    return strncmp(a, b, STEM_LETTERS) == 0 || words_among(a, b) || words_among(b, a);
}

static bool share_subject(const struct strlist *words, const struct lesson *lesson)
{
    strlist_each(word, words)
        strlist_each(other, &lesson->subject)
            if (is_same_word(word, other) && !words_among(word, COMMON_WORDS))
                return true;
    return false;
}

static int fit_of(const struct lesson *lesson, const struct strlist *key,
                  const struct strlist *tool)
{
    const char *last = key->items[key->count - 1];
    const char *own_last = lesson->key.items[lesson->key.count - 1];
    bool named = share_subject(key, lesson), is_id = words_among(last, ID_WORDS);
    int subject = named || share_subject(tool, lesson) ? FIT_SUBJECT + named : 0;

    /* An id that we made up teaches nothing, and a "user_id" is no note's id. */
    if ((is_id && key->count > 1 && !named) || (lesson->ours && str_eq(lesson->value, "1")))
        return 0;
    if (is_same_word(last, own_last))
        return subject + (key->count == lesson->key.count && (named || key->count == 1)
                              ? FIT_WHOLE
                              : FIT_LAST_WORD);
    if (is_id != words_among(own_last, ID_WORDS) && !lesson->ours)
        return 0;
    return named || words_among(last, NAMING_WORDS) ? subject + FIT_NAMING : 0;
}

const char *lessons_recall(struct lessons *lessons, const char *tool, const char *argument)
{
    scoped_strlist struct strlist key = { 0 }, tool_words = { 0 };
    const struct lesson *best = NULL;
    int best_fit = FIT_ENOUGH - 1;

    words_of_name(argument, &key);
    words_of_name(tool, &tool_words);
    for (size_t i = 0; i < lessons->count && key.count > 0; i++) {
        int fit = fit_of(&lessons->items[i], &key, &tool_words);
        if (fit > best_fit) {
            best = &lessons->items[i];
            best_fit = fit;
        }
    }
    if (!best)
        return NULL;
    return best->ours ? best->value : lessons_borrow(lessons, slice_str(best->value));
}

const char *lessons_example(struct lessons *lessons, const char *description)
{
    static struct cue example = {
        "(?i)\\b(?:e\\.g\\.|for example|such as|one of|either|examples?(?: of [\\w ]{1,40} are)?:|"
        "(?:options|values|choices)(?: are|:))[:,]? {0,2}[(\\[]?[\"'`]?"
        "(?!(?:the|an?)\\b)(?<value>[\\w-]++)(?![./@:]\\w|:/)"
    };
    struct cue_match at = { 0 };

    if (!cue_next(&example, slice_head(slice_str(description), TEXT_BYTES), &at))
        return NULL;
    return lessons_borrow(lessons, cue_part(&at, "value"));
}

const char *lessons_borrow(struct lessons *lessons, struct slice value)
{
    if (!name_is_plain(value))
        return NULL;
    scoped_free char *text = xstrndup((const char *)value.at, value.len);
    if (strmap_add(&lessons->borrowed, text)) {
        cJSON *event = evidence_event(lessons->log, "borrowed", 0);
        json_put_string(event, "value", text);
        evidence_write(lessons->log, event);
    }
    return strmap_entry(&lessons->borrowed, text)->key;
}
