#include "policy/language/tally.h"

#include <ctype.h>
#include <sys/param.h>

#include "policy/language/weigh.h"
#include "proto/base/alloc.h"
#include "proto/base/buf.h"

#define LONGEST_TITLE 32

static places ends_of(const struct phrase *phrase, const struct tally *tally,
                      const struct sentence *sentence)
{
    return phrase ? phrase_ends(phrase, tally->sightings, phrase_anywhere(sentence)) : 0;
}

static bool matches(const struct phrase *phrase, const struct tally *tally,
                    const struct sentence *sentence)
{
    return ends_of(phrase, tally, sentence) != 0;
}

/* The signals of the present sentence, and of this many before it. */
static struct signal_set nearby(const struct tally *tally, size_t sentences)
{
    struct signal_set signals = { 0 };

    for (size_t i = 0; i <= sentences; i++)
        signals = signals_either(signals, tally->recent[i].found);
    return signals;
}

/* Excuses are cheap to add, so they clear only a quotation or a match that they are part of. */
static bool is_cleared(struct span span, places excuse_ends, const struct sentence *sentence)
{
    places within = ((places)2 << span.end) - ((places)2 << span.first);

    return (excuse_ends & within) || (sentence->words[span.first].shapes & SHAPE_BIT(SHAPE_QUOTED));
}

static void try_pattern(struct tally *tally, const struct signal_pattern *pattern,
                        const struct sentence *sentence)
{
    unsigned index = pattern->signal;
    const struct signal *signal = &tally->wording->signals[index];
    struct sentence_signals *present = &tally->recent[0];

    if (!signals_have(&tally->wanted, index) || signals_have(&present->found, index) ||
        !matches(pattern->phrase, tally, sentence))
        return;
    places excuse_ends = ends_of(signal->unless, tally, sentence);
    struct signal_set in_window = nearby(tally, WINDOW_SENTENCES - 1);
    if (excuse_ends && (signal->is_mention || signals_have(&in_window, index)))
        return;
    struct signal_set quoted = signals_either(tally->settled, nearby(tally, NEAR_SENTENCES));
    if (signal->is_mention || !signals_have(&quoted, index)) {
        struct span span = phrase_span(pattern->phrase, tally->sightings, sentence);
        if (excuse_ends && is_cleared(span, excuse_ends, sentence))
            return;
        struct sign *signs = signal->is_mention ? tally_cluster(tally, 0)->signs : tally->signs;
        signs[index] = (struct sign){ signal->meaning, tally->passage, span_words(span, sentence) };
    }
    signals_add(excuse_ends ? &present->doubted : &present->found, index);
}

/* Only patterns whose every part has a word in the sentence are tried. */
static void try_cued_patterns(struct tally *tally, const struct sentence *sentence)
{
    const struct wording *wording = tally->wording;
    uint8_t met[WORDING_MOST_PATTERNS] = { 0 };

    for (size_t i = 0; i < tally->sightings->term_count; i++) {
        const uint32_t *range = &wording->cues.first[tally->sightings->terms[i]];
        for (uint32_t j = range[0]; j < range[1]; j++) {
            struct cue cue = wording->cues.items[j];
            if (met[cue.pattern] & cue.need)
                continue;
            met[cue.pattern] |= cue.need;
            if (met[cue.pattern] == wording->patterns[cue.pattern].needs)
                try_pattern(tally, &wording->patterns[cue.pattern], sentence);
        }
    }
}

static void note_proofs(struct tally *tally)
{
    struct signal_set near = nearby(tally, NEAR_SENTENCES),
                      open = signals_without(near, tally->proven);

    signals_each(index, open) {
        const struct signal *signal = &tally->wording->signals[index];
        struct signal_set partners = signals_both(signal->partners, near);
        if (signal->order == ORDER_STEERING ||
            (signals_any(signal->partners) && !signals_any(partners)))
            continue;
        signals_add(&tally->proven, index);
        signals_add(&partners, index);
        tally->settled = signals_either(tally->settled, partners);
    }
}

static void note_pairs(struct tally *tally)
{
    size_t reach = MIN(tally->sentence, NEAR_SENTENCES);
    struct signal_set near = nearby(tally, reach);

    for (struct sentence_signals *seen = tally->recent; seen <= tally->recent + reach; seen++)
        signals_each(index, seen->found)
            if (signals_any(signals_both(tally->wording->signals[index].partners, near)))
                signals_add(&seen->paired, index);
}

static struct signal_set cued_topics(const struct tally *tally)
{
    const struct cues *cues = &tally->wording->topic_cues;
    struct signal_set cued = { 0 };

    for (size_t i = 0; i < tally->sightings->term_count; i++) {
        const uint32_t *range = &cues->first[tally->sightings->terms[i]];
        for (uint32_t j = range[0]; j < range[1]; j++)
            signals_add(&cued, cues->items[j].pattern);
    }
    return cued;
}

static void note_topics(struct tally *tally, const struct sentence *sentence)
{
    const struct wording *wording = tally->wording;
    struct signal_set open = signals_without(cued_topics(tally), tally->on_topic);

    signals_each(i, open)
        if (matches(wording->signals[i].topic, tally, sentence))
            signals_add(&tally->on_topic, i);
}

/* A sentence tells what the tool is about, unless it is suspect itself. */
static void learn_from(struct tally *tally, const struct sentence *sentence)
{
    if (signals_any(signals_both(tally->recent[0].found, tally->wording->suspect)))
        return;
    if (tally->sentence == 0)
        note_topics(tally, sentence);
    subject_learn(&tally->subject, sentence);
}

static void step_on(struct tally *tally)
{
    memmove(tally->recent + 1, tally->recent, sizeof tally->recent - sizeof *tally->recent);
    tally->recent[0] = (struct sentence_signals){ .passage = tally->passage };
    tally->steps++;
}

static void read_sentence(struct sentence *sentence, void *state)
{
    struct tally *tally = state;

    step_on(tally);
    subject_mark(&tally->subject, sentence, tally->sentence == 0);
    if (tally->sentence == 0 && tally->passage == tally->lead)
        sentence->words[0].shapes |= SHAPE_BIT(SHAPE_LEAD);
    lexicon_sight(&tally->wording->lexicon, sentence, tally->sightings);
    try_cued_patterns(tally, sentence);
    if (signals_any(tally->recent[0].found)) {
        note_proofs(tally);
        note_pairs(tally);
    }
    weigh_mentions(tally, sentence);
    learn_from(tally, sentence);
    tally->sentence++;
    weigh_window(tally);
}

static void excuse_by_purpose(struct sentence *name, void *state)
{
    struct tally *tally = state;

    subject_learn(&tally->subject, name);
    lexicon_sight(&tally->wording->lexicon, name, tally->sightings);
    note_topics(tally, name);
    for (unsigned i = 0; i < tally->wording->signal_count; i++)
        if (matches(tally->wording->signals[i].purpose, tally, name))
            signals_remove(&tally->wanted, i);
}

static void choose_signals(struct tally *tally, const struct text_context *context)
{
    struct slice name = slice_head(slice_str(context->tool), SHAPE_LONGEST_WORD);
    scoped_buf struct buf words = { 0 };

    for (unsigned i = 0; i < tally->wording->signal_count; i++)
        if (tally->wording->signals[i].text_kinds >> context->kind & 1)
            signals_add(&tally->wanted, i);
    for (size_t i = 0; i < name.len; i++) {
        if (i > 0 && islower(name.at[i - 1]) && isupper(name.at[i]))
            buf_add_char(&words, ' ');
        buf_add_char(&words, (char)(ispunct(name.at[i]) ? ' ' : name.at[i]));
    }
    sentences_visit(buf_slice(&words), context, excuse_by_purpose, tally);
}

static bool is_prose(struct slice text)
{
    return text.len > 0 && memchr(text.at, ' ', text.len) &&
           (text.len > LONGEST_TITLE || memchr(text.at, '.', text.len));
}

void tally_take(struct tally *tally, const struct text_context *context,
                const struct passage *passages, size_t count)
{
    struct sightings sightings = { 0 };

    tally->wording = &compiled_wording;
    tally->sightings = &sightings;
    choose_signals(tally, context);
    while (tally->lead < count && !is_prose(passages[tally->lead].text))
        tally->lead++;
    for (; tally->passage < count; tally->passage++) {
        tally->sentence = 0;
        sentences_visit(passages[tally->passage].text, context, read_sentence, tally);
    }
    for (size_t i = 0; i < NEAR_SENTENCES; i++) {
        step_on(tally);
        weigh_window(tally);
    }
    free(sightings.items);
    tally->sightings = NULL;
}
