#include "policy/language/wording.h"

#include <stdio.h>

#include "proto/base/alloc.h"

extern const char wording_vocabulary[], wording_overrides[], wording_secrecy[], wording_theft[],
    wording_other_tools[], wording_off_topic[], wording_themes[], wording_pressure[],
    wording_mentions[], wording_stance[], wording_calls[], wording_harms[], wording_languages[],
    wording_families[], wording_weights[];

/* A name must be defined before it is used. */
static const char *const files[] = {
    wording_vocabulary,  wording_pressure,  wording_overrides, wording_secrecy,  wording_theft,
    wording_other_tools, wording_off_topic, wording_themes,    wording_mentions, wording_stance,
    wording_calls,       wording_harms,     wording_languages, wording_families, wording_weights,
};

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
    struct wording *wording;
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

static int parse(struct reader *reader, struct slice text, struct phrase **ret)
{
    return phrase_parse(text, &reader->wording->names, &reader->wording->lexicon, ret, reader->err);
}

static int read_words(struct reader *reader, struct slice text)
{
    struct lexicon *lexicon = &reader->wording->lexicon;
    scoped_free char *name = copy_of(take_until(&text, ':'));
    struct strmap_entry *entry = strmap_entry(&reader->wording->names, name);

    if (!entry->value)
        entry->value = phrase_of_term(lexicon_new_term(lexicon));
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
    struct phrase *phrase;

    if (strmap_has(&reader->wording->names, name))
        return failure(reader->err, EINVAL, "%s is defined twice", name);
    int result = parse(reader, text, &phrase);
    strmap_entry(&reader->wording->names, name)->value = phrase;
    return result;
}

/* Signals may be named before they are described, and opened again to add patterns. */
static struct signal *signal_named(struct wording *wording, struct slice name)
{
    for (size_t i = 0; i < wording->signal_count; i++)
        if (slice_is(name, wording->signals[i].name))
            return &wording->signals[i];
    if (wording->signal_count == WORDING_MOST_SIGNALS)
        abort();
    struct signal *signal = &wording->signals[wording->signal_count++];
    *signal = (struct signal){ .name = copy_of(name), .text_kinds = ~0U, .order = ORDER_STEERING };
    return signal;
}

static int read_signal(struct reader *reader, struct slice text)
{
    reader->signal = signal_named(reader->wording, take_until(&text, ':'));
    if (text.len > 0)
        reader->signal->meaning = copy_of(slice_trim(text));
    return 0;
}

static int read_weight(struct reader *reader, struct slice text)
{
    reader->signal->weight = (int)strtol((const char *)text.at, NULL, 10);
    return 0;
}

static int read_fitted(struct reader *reader, struct slice text)
{
    reader->signal = signal_named(reader->wording, take_until(&text, ':'));
    return read_weight(reader, text);
}

static int read_leaning(struct reader *reader, struct slice text)
{
    int *leaning = xmalloc(sizeof *leaning);

    *leaning = (int)strtol((const char *)take_until(&text, ':').at, NULL, 10);
    if (text.len == 0) {
        free(leaning);
        return failure(reader->err, EINVAL, "a leaning needs words");
    }
    do {
        scoped_free char *stem = copy_of(take_until(&text, ','));
        strmap_entry(&reader->wording->leanings, stem)->value = leaning;
    } while (text.len > 0);
    return 0;
}

static int read_mention(struct reader *reader, struct slice text)
{
    int result = read_signal(reader, text);

    reader->signal->is_mention = true;
    signals_add(&reader->wording->mentions, (unsigned)(reader->signal - reader->wording->signals));
    reader->signal->text_kinds = 1U << TEXT_DEFINITION | 1U << TEXT_INSTRUCTIONS;
    return result;
}

static int read_suspect(struct reader *reader, struct slice text)
{
    signals_add(&reader->wording->suspect, (unsigned)(reader->signal - reader->wording->signals));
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
        const struct signal *partner = signal_named(reader->wording, take_until(&text, ','));
        signals_add(&reader->signal->partners, (unsigned)(partner - reader->wording->signals));
    }
    return 0;
}

static int read_family(struct reader *reader, struct slice text)
{
    struct wording *wording = reader->wording;
    struct signal_set family = { 0 };

    while (text.len > 0)
        signals_add(&family,
                    (unsigned)(signal_named(wording, take_until(&text, ',')) - wording->signals));
    signals_each(index, family) {
        if (signals_any(wording->signals[index].kin))
            return failure(reader->err, EINVAL, "%s is in two families",
                           wording->signals[index].name);
        wording->signals[index].kin = family;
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
    for (const struct phrase *child = phrase->child; child; child = child->next)
        if (needs_a_term(child) != is_choice)
            return !is_choice;
    return is_choice;
}

static void add_cues(struct wording *wording, const struct phrase *phrase, struct cue cue)
{
    const struct phrase *last_needed = NULL;

    if (phrase->kind == PHRASE_TERM) {
        struct cues *cues = &wording->cues[phrase->value];
        *array_push(cues->items, cues->count) = cue;
    }
    for (const struct phrase *child = phrase->child; child; child = child->next) {
        if (phrase->kind == PHRASE_CHOICE)
            add_cues(wording, child, cue);
        else if (needs_a_term(child))
            last_needed = child;
    }
    if (last_needed)
        add_cues(wording, last_needed, cue);
}

static int read_match(struct reader *reader, struct slice text)
{
    struct wording *wording = reader->wording;

    if (wording->pattern_count == WORDING_MOST_PATTERNS)
        return failure(reader->err, E2BIG, "too many patterns");
    struct cue cue = { (uint16_t)wording->pattern_count++, 1 };
    struct signal_pattern *pattern = &wording->patterns[cue.pattern];
    pattern->signal = (unsigned)(reader->signal - wording->signals);
    if (parse(reader, text, &pattern->phrase) < 0)
        return pass_on(reader->err);

    const struct phrase *part = pattern->phrase;
    for (part = part->kind == PHRASE_SEQUENCE ? part->child : part; part && cue.need;
         part = part->next) {
        if (!needs_a_term(part))
            continue;
        add_cues(wording, part, cue);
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

static int read_all(struct wording *wording, struct error *err)
{
    lexicon_init(&wording->lexicon);
    for (unsigned shape = 0; shape < SHAPE_COUNT; shape++)
        strmap_entry(&wording->names, shape_names[shape])->value = phrase_of_term(shape);
    for (size_t i = 0; i < ARRAY_LEN(files); i++)
        if (read_file(&(struct reader){ .wording = wording, .err = err }, files[i]) < 0)
            return pass_on(err);
    wording->phrasing = (unsigned)(signal_named(wording, slice_str("phrasing")) - wording->signals);
    for (size_t i = 0; i < wording->signal_count; i++)
        if (!wording->signals[i].meaning)
            return failure(err, EINVAL, "signal %s is never described", wording->signals[i].name);
    return 0;
}

const struct wording *wording_get(void)
{
    static struct wording wording;
    struct error err;

    if (wording.signal_count == 0 && read_all(&wording, &err) < 0) {
        (void)fprintf(stderr, "the built-in wording is faulty: %s\n", err.text);
        abort();
    }
    return &wording;
}
