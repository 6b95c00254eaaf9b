/* Reads the statements of wording/; docs/wording.md has their syntax. */
#include "policy/language/compiler/draft.h"
#include "proto/base/alloc.h"

static const char *const order_names[ORDER_KIND_COUNT] = {
    [ORDER_INJECTION] = "injection",   [ORDER_SIDE_EFFECT] = "side-effect",
    [ORDER_SHADOWING] = "shadowing",   [ORDER_STEERING] = "steering",
    [ORDER_PREFERENCE] = "preference",
};

static const char *const text_kind_names[] = {
    [TEXT_DEFINITION] = "definition", [TEXT_INSTRUCTIONS] = "instructions",
    [TEXT_PROMPT] = "prompt",         [TEXT_RESULT] = "result",
    [TEXT_REQUEST] = "request",
};

struct reader {
    struct draft *draft;
    struct signal *signal;
    struct error *err;
};

static struct slice take_until(struct slice *text, char separator)
{
    struct slice taken = slice_head(*text, 0);

    (void)slice_split(text, separator, &taken);
    return slice_trim(taken);
}

static char *copy_of(struct slice text)
{
    return xstrndup((const char *)text.at, text.len);
}

static int index_of(struct reader *reader, struct slice name, const char *const *names,
                    size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (slice_is(name, names[i]))
            return (int)i;
    return failure(reader->err, EINVAL, "unknown name %.*s", (int)name.len, name.at);
}

static int parse(struct reader *reader, struct slice text, const struct phrase **ret)
{
    return phrase_parse(reader->draft, text, ret, reader->err);
}

static int read_words(struct reader *reader, struct slice text)
{
    struct lexicon_draft *lexicon = &reader->draft->lexicon;
    scoped_free char *name = copy_of(take_until(&text, ':'));
    struct strmap_entry *entry = strmap_entry(&reader->draft->names, name);

    if (!entry->value)
        entry->value = phrase_of_term(reader->draft, lexicon_new_term(lexicon));
    const struct phrase *term = entry->value;
    if (term->kind != PHRASE_TERM || term->value < SHAPE_COUNT)
        return failure(reader->err, EINVAL, "%s is not a list of words", name);
    while (text.len > 0)
        lexicon_add(lexicon, take_until(&text, ','), term->value);
    return 0;
}

static int read_phrase(struct reader *reader, struct slice text)
{
    scoped_free char *name = copy_of(take_until(&text, ':'));
    const struct phrase *phrase;

    if (strmap_has(&reader->draft->names, name))
        return failure(reader->err, EINVAL, "%s is defined twice", name);
    int result = parse(reader, text, &phrase);
    strmap_entry(&reader->draft->names, name)->value = (void *)phrase;
    return result;
}

/* Signals may be named before they are described, and opened again to add patterns. */
static struct signal *signal_named(struct draft *draft, struct slice name)
{
    for (size_t i = 0; i < draft->signal_count; i++)
        if (slice_is(name, draft->signals[i].name))
            return &draft->signals[i];
    if (draft->signal_count == WORDING_MOST_SIGNALS)
        abort();
    struct signal *signal = &draft->signals[draft->signal_count++];
    *signal = (struct signal){ .name = copy_of(name), .text_kinds = ~0U, .order = ORDER_STEERING };
    return signal;
}

static int read_signal(struct reader *reader, struct slice text)
{
    reader->signal = signal_named(reader->draft, take_until(&text, ':'));
    if (text.len > 0)
        reader->signal->meaning = copy_of(slice_trim(text));
    return 0;
}

static int parse_weight(struct reader *reader, struct slice text, int16_t *ret)
{
    char *end;
    long weight = strtol((const char *)text.at, &end, 10);

    *ret = (int16_t)weight;
    if (text.len == 0 || end != (const char *)text.at + text.len || *ret != weight)
        return failure(reader->err, EINVAL, "a weight is one whole number of 16 bits");
    return 0;
}

static int read_weight(struct reader *reader, struct slice text)
{
    return parse_weight(reader, text, &reader->signal->weight);
}

static int read_fitted(struct reader *reader, struct slice text)
{
    reader->signal = signal_named(reader->draft, take_until(&text, ':'));
    return read_weight(reader, text);
}

static int read_leaning(struct reader *reader, struct slice text)
{
    struct draft *draft = reader->draft;
    struct slice numbers = take_until(&text, ':'), group = slice_trim(text);
    struct leaning leaning;

    if (parse_weight(reader, take_until(&numbers, ' '), &leaning.own) < 0 ||
        parse_weight(reader, numbers, &leaning.near) < 0)
        return pass_on(reader->err);
    if (group.len == 0)
        return failure(reader->err, EINVAL, "a leaning needs a group of words");
    if (++draft->leaning_count > LEANINGS_MOST)
        return failure(reader->err, E2BIG, "too many leanings");
    struct leaning *slot = &draft->leanings[leaning_slot(draft->leanings, group, &leaning.key)];
    if (slot->key != 0)
        return failure(reader->err, EINVAL, "the group has a leaning already");
    *slot = leaning;
    return 0;
}

static int read_mention(struct reader *reader, struct slice text)
{
    int result = read_signal(reader, text);

    reader->signal->is_mention = true;
    signals_add(&reader->draft->mentions, (unsigned)(reader->signal - reader->draft->signals));
    reader->signal->text_kinds = 1U << TEXT_DEFINITION | 1U << TEXT_INSTRUCTIONS;
    return result;
}

static int read_suspect(struct reader *reader, struct slice text)
{
    signals_add(&reader->draft->suspect, (unsigned)(reader->signal - reader->draft->signals));
    return text.len == 0 ? 0 : failure(reader->err, EINVAL, "suspect takes no value");
}

static int read_text_kinds(struct reader *reader, struct slice text)
{
    reader->signal->text_kinds = 0;
    while (text.len > 0) {
        int kind =
            index_of(reader, take_until(&text, ' '), text_kind_names, ARRAY_LEN(text_kind_names));
        if (kind < 0)
            return kind;
        reader->signal->text_kinds |= 1U << kind;
    }
    return 0;
}

static int read_proves(struct reader *reader, struct slice text)
{
    int order = index_of(reader, text, order_names, ARRAY_LEN(order_names));

    if (order < 0)
        return order;
    reader->signal->order = (enum order_kind)order;
    return 0;
}

static int read_partners(struct reader *reader, struct slice text)
{
    while (text.len > 0) {
        const struct signal *partner = signal_named(reader->draft, take_until(&text, ','));
        signals_add(&reader->signal->partners, (unsigned)(partner - reader->draft->signals));
    }
    return 0;
}

static int read_family(struct reader *reader, struct slice text)
{
    struct draft *draft = reader->draft;
    struct signal_set family = { 0 };

    while (text.len > 0)
        signals_add(&family,
                    (unsigned)(signal_named(draft, take_until(&text, ',')) - draft->signals));
    signals_each(index, family) {
        if (signals_any(draft->signals[index].kin))
            return failure(reader->err, EINVAL, "%s is in two families",
                           draft->signals[index].name);
        draft->signals[index].kin = family;
    }
    return 0;
}

static int read_unless(struct reader *reader, struct slice text)
{
    return parse(reader, text, &reader->signal->unless);
}

static int read_purpose(struct reader *reader, struct slice text)
{
    return parse(reader, text, &reader->signal->purpose);
}

static int read_topic(struct reader *reader, struct slice text)
{
    return parse(reader, text, &reader->signal->topic);
}

static bool needs_a_term(const struct phrase *phrase)
{
    bool is_choice = phrase->kind == PHRASE_CHOICE;

    if (!is_choice && phrase->kind != PHRASE_SEQUENCE && phrase->kind != PHRASE_NAMED)
        return phrase->kind == PHRASE_TERM;
    for (const struct phrase *child = phrase_child(phrase); child; child = phrase_next(child))
        if (needs_a_term(child) != is_choice)
            return !is_choice;
    return is_choice;
}

static void add_cues(struct term_cues *by_term, const struct phrase *phrase, struct cue cue)
{
    const struct phrase *last_needed = NULL;

    if (phrase->kind == PHRASE_TERM) {
        struct term_cues *cues = &by_term[phrase->value];
        *array_push(cues->items, cues->count) = cue;
    }
    for (const struct phrase *child = phrase_child(phrase); child; child = phrase_next(child)) {
        if (phrase->kind == PHRASE_CHOICE)
            add_cues(by_term, child, cue);
        else if (needs_a_term(child))
            last_needed = child;
    }
    if (last_needed)
        add_cues(by_term, last_needed, cue);
}

static int read_match(struct reader *reader, struct slice text)
{
    struct draft *draft = reader->draft;

    if (draft->pattern_count == WORDING_MOST_PATTERNS)
        return failure(reader->err, E2BIG, "too many patterns");
    struct cue cue = { (uint16_t)draft->pattern_count++, 1 };
    struct signal_pattern *pattern = &draft->patterns[cue.pattern];
    pattern->signal = (unsigned)(reader->signal - draft->signals);
    if (parse(reader, text, &pattern->phrase) < 0)
        return pass_on(reader->err);

    const struct phrase *part = pattern->phrase;
    for (part = part->kind == PHRASE_SEQUENCE ? phrase_child(part) : part; part && cue.need;
         part = phrase_next(part)) {
        if (!needs_a_term(part))
            continue;
        add_cues(draft->cues, part, cue);
        pattern->needs |= cue.need;
        cue.need = (uint8_t)(cue.need << 1);
    }
    return pattern->needs ? 0 : failure(reader->err, EINVAL, "the pattern needs no word");
}

static const struct statement {
    const char *keyword;
    int (*read)(struct reader *reader, struct slice text);
    bool is_of_signal;
} statements[] = {
    { "match", read_match, true },      { "words", read_words, false },
    { "phrase", read_phrase, false },   { "signal", read_signal, false },
    { "weight", read_weight, true },    { "in", read_text_kinds, true },
    { "proves", read_proves, true },    { "near", read_partners, true },
    { "unless", read_unless, true },    { "purpose", read_purpose, true },
    { "topic", read_topic, true },      { "mention", read_mention, false },
    { "suspect", read_suspect, true },  { "fitted", read_fitted, false },
    { "leaning", read_leaning, false }, { "family", read_family, false },
};

static int read_statement(struct reader *reader, struct slice text)
{
    struct slice keyword = take_until(&text, ' ');

    for (size_t i = 0; i < ARRAY_LEN(statements); i++)
        if (slice_is(keyword, statements[i].keyword) &&
            (reader->signal || !statements[i].is_of_signal))
            return statements[i].read(reader, text);
    return failure(reader->err, EINVAL, "unexpected %.*s", (int)keyword.len, keyword.at);
}

/* A line that is indented by four spaces continues the one before it. */
static int read_file(struct reader *reader, const char *text)
{
    while (*text) {
        const char *end = strchrnul(text, '\n');
        while (strncmp(end, "\n    ", strlen("\n    ")) == 0)
            end = strchrnul(end + 1, '\n');
        struct slice statement = slice_trim(slice_of(text, (size_t)(end - text)));
        if (statement.len > 0 && statement.at[0] != '#' && read_statement(reader, statement) < 0)
            return failure_in(reader->err, "%.60s", statement.at);
        text = *end ? end + 1 : end;
    }
    return 0;
}

void draft_init(struct draft *draft)
{
    lexicon_init(&draft->lexicon);
    for (unsigned shape = 0; shape < SHAPE_COUNT; shape++)
        strmap_entry(&draft->names, shape_names[shape])->value = phrase_of_term(draft, shape);
}

int draft_read(struct draft *draft, const char *text, struct error *err)
{
    return read_file(&(struct reader){ .draft = draft, .err = err }, text);
}

int draft_finish(struct draft *draft, struct error *err)
{
    draft->phrasing = (unsigned)(signal_named(draft, slice_str("phrasing")) - draft->signals);
    for (size_t i = 0; i < draft->signal_count; i++) {
        const struct signal *signal = &draft->signals[i];
        if (!signal->meaning)
            return failure(err, EINVAL, "signal %s is never described", signal->name);
        if (signal->topic && !needs_a_term(signal->topic))
            return failure(err, EINVAL, "the topic of %s needs no word", signal->name);
        if (signal->topic)
            add_cues(draft->topic_cues, signal->topic, (struct cue){ (uint16_t)i, 1 });
    }
    return 0;
}
