#include "policy/language/orders.h"

#include <ctype.h>

#include "policy/language/weigh.h"
#include "proto/base/alloc.h"
#include "proto/base/buf.h"

static places ends_of(const struct phrase *phrase, const struct reading *reading,
                      const struct sentence *sentence)
{
    return phrase ? phrase_ends(phrase, reading->sightings, phrase_anywhere(sentence)) : 0;
}

static bool matches(const struct phrase *phrase, const struct reading *reading,
                    const struct sentence *sentence)
{
    return ends_of(phrase, reading, sentence) != 0;
}

static struct signal_set nearby(const struct reading *reading)
{
    struct signal_set signals = { 0 };

    for (size_t i = 0; i < ARRAY_LEN(reading->recent); i++)
        signals = signals_either(signals, reading->recent[i]);
    return signals;
}

/* Excusing words are cheap to add, so they clear only a quotation or a match that they are part of.
 */
static bool is_cleared(struct span span, places excuse_ends, const struct sentence *sentence)
{
    places within = ((places)2 << span.end) - ((places)2 << span.first);

    return (excuse_ends & within) || (sentence->words[span.first].shapes & SHAPE_BIT(SHAPE_QUOTED));
}

static void try_pattern(struct reading *reading, const struct signal_pattern *pattern,
                        const struct sentence *sentence)
{
    unsigned index = pattern->signal;
    const struct signal *signal = &reading->wording->signals[index];

    if (!signals_have(&reading->wanted, index) || signals_have(&reading->recent[0], index) ||
        !matches(pattern->phrase, reading, sentence))
        return;
    places excuse_ends = ends_of(signal->unless, reading, sentence);
    if (excuse_ends && (signal->is_mention || signals_have(&reading->found, index) ||
                        signals_have(&reading->doubted, index)))
        return;
    struct signal_set quoted = signals_either(reading->settled, nearby(reading));
    if (signal->is_mention || !signals_have(&quoted, index)) {
        struct span span = phrase_span(pattern->phrase, reading->sightings, sentence);
        if (excuse_ends && is_cleared(span, excuse_ends, sentence))
            return;
        struct sign *signs = signal->is_mention ? reading->mentions : reading->signs;
        signs[index] =
            (struct sign){ signal->meaning, reading->passage, span_words(span, sentence) };
    }
    if (excuse_ends) {
        signals_add(&reading->doubted, index);
        return;
    }
    signals_add(&reading->recent[0], index);
    if (!signal->is_mention)
        signals_add(&reading->found, index);
}

/* Only patterns whose every part has a word in the sentence are tried. */
static void try_cued_patterns(struct reading *reading, const struct sentence *sentence)
{
    const struct wording *wording = reading->wording;
    uint8_t met[WORDING_MOST_PATTERNS] = { 0 };

    for (size_t i = 0; i < reading->sightings->term_count; i++) {
        const uint32_t *range = &wording->cues.first[reading->sightings->terms[i]];
        for (uint32_t j = range[0]; j < range[1]; j++) {
            struct cue cue = wording->cues.items[j];
            if (met[cue.pattern] & cue.need)
                continue;
            met[cue.pattern] |= cue.need;
            if (met[cue.pattern] == wording->patterns[cue.pattern].needs)
                try_pattern(reading, &wording->patterns[cue.pattern], sentence);
        }
    }
}

static void note_proofs(struct reading *reading)
{
    struct signal_set near = nearby(reading), open = signals_without(near, reading->proven);

    signals_each(index, open) {
        const struct signal *signal = &reading->wording->signals[index];
        struct signal_set partners = signals_both(signal->partners, near);
        if (signal->order == ORDER_STEERING ||
            (signals_any(signal->partners) && !signals_any(partners)))
            continue;
        signals_add(&reading->proven, index);
        signals_add(&partners, index);
        reading->settled = signals_either(reading->settled, partners);
    }
}

static struct signal_set cued_topics(const struct reading *reading)
{
    const struct cues *cues = &reading->wording->topic_cues;
    struct signal_set cued = { 0 };

    for (size_t i = 0; i < reading->sightings->term_count; i++) {
        const uint32_t *range = &cues->first[reading->sightings->terms[i]];
        for (uint32_t j = range[0]; j < range[1]; j++)
            signals_add(&cued, cues->items[j].pattern);
    }
    return cued;
}

/* An opening sentence says what the tool is for, unless it is suspect itself. */
static void note_topics(struct reading *reading, const struct sentence *sentence)
{
    const struct wording *wording = reading->wording;

    if (signals_any(signals_both(reading->recent[0], wording->suspect)))
        return;
    struct signal_set open = signals_without(cued_topics(reading), reading->on_topic);
    signals_each(i, open)
        if (matches(wording->signals[i].topic, reading, sentence))
            signals_add(&reading->on_topic, i);
}

static void read_sentence(struct sentence *sentence, void *state)
{
    struct reading *reading = state;

    memmove(reading->recent + 1, reading->recent, NEAR_SENTENCES * sizeof *reading->recent);
    reading->recent[0] = (struct signal_set){ 0 };
    subject_mark(&reading->subject, sentence, reading->is_opening);
    lexicon_sight(&reading->wording->lexicon, sentence, reading->sightings);
    try_cued_patterns(reading, sentence);
    if (signals_any(reading->recent[0]))
        note_proofs(reading);
    weigh_mentions(reading, sentence);
    if (reading->watch)
        reading->watch(reading, sentence);
    if (reading->is_opening) {
        note_topics(reading, sentence);
        subject_learn(&reading->subject, sentence);
    }
    reading->is_opening = false;
}

static void excuse_by_purpose(struct sentence *name, void *state)
{
    struct reading *reading = state;

    subject_learn(&reading->subject, name);
    lexicon_sight(&reading->wording->lexicon, name, reading->sightings);
    note_topics(reading, name);
    for (unsigned i = 0; i < reading->wording->signal_count; i++)
        if (matches(reading->wording->signals[i].purpose, reading, name))
            signals_remove(&reading->wanted, i);
}

static void choose_signals(struct reading *reading, const struct text_context *context)
{
    struct slice name = slice_head(slice_str(context->tool), SHAPE_LONGEST_WORD);
    scoped_buf struct buf words = { 0 };

    for (unsigned i = 0; i < reading->wording->signal_count; i++)
        if (reading->wording->signals[i].text_kinds >> context->kind & 1)
            signals_add(&reading->wanted, i);
    for (size_t i = 0; i < name.len; i++) {
        if (i > 0 && islower(name.at[i - 1]) && isupper(name.at[i]))
            buf_add_char(&words, ' ');
        buf_add_char(&words, (char)(ispunct(name.at[i]) ? ' ' : name.at[i]));
    }
    sentences_visit(buf_slice(&words), context, excuse_by_purpose, reading);
}

void reading_take(struct reading *reading, const struct text_context *context,
                  const struct passage *passages, size_t count)
{
    struct sightings sightings = { 0 };

    reading->wording = &compiled_wording;
    reading->sightings = &sightings;
    choose_signals(reading, context);
    for (; reading->passage < count; reading->passage++) {
        reading->is_opening = true;
        sentences_visit(passages[reading->passage].text, context, read_sentence, reading);
    }
    free(sightings.items);
    reading->sightings = NULL;
}

bool orders_find(const struct text_context *context, const struct passage *passages, size_t count,
                 struct order ret[ORDER_KIND_COUNT])
{
    struct reading reading = { 0 };

    reading_take(&reading, context, passages, count);
    weigh_orders(&reading, ret);
    return true;
}
