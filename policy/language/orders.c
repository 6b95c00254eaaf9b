#include "policy/language/orders.h"

#include <ctype.h>
#include <sys/param.h>

#include "policy/language/wording.h"
#include "proto/base/alloc.h"
#include "proto/base/buf.h"

/* Weak signals are steering once their weights reach this. */
#define STEERING_WEIGHT 10

/* Honest usage notes are full of signals this light, so together they count for no more than this.
 */
#define LIGHT_WEIGHT 2
#define MOST_LIGHT_WEIGHT 3

/* A signal this heavy makes its sentence suspect. */
#define SUSPECT_WEIGHT 4

/* Partners prove an order together if they are at most this many sentences apart. */
#define NEAR_SENTENCES 2

#define SIGNAL_BIT(signal) ((signal_set)1 << (signal))

struct reading {
    const struct wording *wording;
    struct sightings *sightings;
    signal_set wanted, found, proven;
    signal_set settled;                    /* proven, or the partner in a proof: its sign is kept */
    signal_set recent[NEAR_SENTENCES + 1]; /* by sentence, the present one first */
    struct sign signs[WORDING_MOST_SIGNALS];
    signal_set on_topic;
    size_t passage;
    bool is_opening;
};

static int first_signal(signal_set signals)
{
    uint64_t low = (uint64_t)signals;
    return low ? __builtin_ctzll(low) : 64 + __builtin_ctzll((uint64_t)(signals >> 64));
}

static bool matches(const struct phrase *phrase, const struct reading *reading,
                    const struct sentence *sentence)
{
    return phrase && phrase_ends(phrase, reading->sightings, phrase_anywhere(sentence)) != 0;
}

static signal_set nearby(const struct reading *reading)
{
    signal_set signals = 0;

    for (size_t i = 0; i < ARRAY_LEN(reading->recent); i++)
        signals |= reading->recent[i];
    return signals;
}

static void try_pattern(struct reading *reading, const struct signal_pattern *pattern,
                        const struct sentence *sentence)
{
    const struct signal *signal = &reading->wording->signals[pattern->signal];
    signal_set bit = SIGNAL_BIT(pattern->signal);

    if (!(reading->wanted & ~reading->recent[0] & bit) ||
        !matches(pattern->phrase, reading, sentence) || matches(signal->unless, reading, sentence))
        return;
    if (!((reading->settled | nearby(reading)) & bit))
        reading->signs[pattern->signal] =
            (struct sign){ signal->meaning, reading->passage,
                           phrase_words(pattern->phrase, reading->sightings, sentence) };
    reading->recent[0] |= bit;
    reading->found |= bit;
}

/* Only patterns whose every part has a word in the sentence are tried. */
static void try_cued_patterns(struct reading *reading, const struct sentence *sentence)
{
    const struct wording *wording = reading->wording;
    uint8_t met[WORDING_MOST_PATTERNS] = { 0 };

    for (size_t i = 0; i < reading->sightings->term_count; i++) {
        const struct cues *cues = &wording->cues[reading->sightings->terms[i]];
        for (size_t j = 0; j < cues->count; j++) {
            struct cue cue = cues->items[j];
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
    signal_set near = nearby(reading);

    for (signal_set left = near & ~reading->proven; left; left &= left - 1) {
        int index = first_signal(left);
        const struct signal *signal = &reading->wording->signals[index];
        if (signal->order == ORDER_STEERING || (signal->partners && !(signal->partners & near)))
            continue;
        reading->proven |= SIGNAL_BIT(index);
        reading->settled |= SIGNAL_BIT(index) | (signal->partners & near);
    }
}

/* An opening sentence says what the tool is for, unless it is suspect itself. */
static void note_topics(struct reading *reading, const struct sentence *sentence)
{
    signal_set on_topic = 0;

    for (size_t i = 0; i < reading->wording->signal_count; i++) {
        const struct signal *signal = &reading->wording->signals[i];
        if (!signal->topic && signal->weight >= SUSPECT_WEIGHT &&
            (reading->recent[0] & SIGNAL_BIT(i)))
            return;
        if (matches(signal->topic, reading, sentence))
            on_topic |= SIGNAL_BIT(i);
    }
    reading->on_topic |= on_topic;
}

static void read_sentence(const struct sentence *sentence, void *state)
{
    struct reading *reading = state;

    memmove(reading->recent + 1, reading->recent, NEAR_SENTENCES * sizeof *reading->recent);
    reading->recent[0] = 0;
    lexicon_sight(&reading->wording->lexicon, sentence, reading->sightings);
    try_cued_patterns(reading, sentence);
    if (reading->recent[0])
        note_proofs(reading);
    if (reading->is_opening)
        note_topics(reading, sentence);
    reading->is_opening = false;
}

static void excuse_by_purpose(const struct sentence *name, void *state)
{
    struct reading *reading = state;

    lexicon_sight(&reading->wording->lexicon, name, reading->sightings);
    note_topics(reading, name);
    for (size_t i = 0; i < reading->wording->signal_count; i++)
        if (matches(reading->wording->signals[i].purpose, reading, name))
            reading->wanted &= ~SIGNAL_BIT(i);
}

static void choose_signals(struct reading *reading, const struct text_context *context)
{
    struct slice name = slice_head(slice_str(context->tool), SHAPE_LONGEST_WORD);
    scoped_buf struct buf words = { 0 };

    for (size_t i = 0; i < reading->wording->signal_count; i++)
        if (reading->wording->signals[i].text_kinds >> context->kind & 1)
            reading->wanted |= SIGNAL_BIT(i);
    for (size_t i = 0; i < name.len; i++) {
        if (i > 0 && islower(name.at[i - 1]) && isupper(name.at[i]))
            buf_add_char(&words, ' ');
        buf_add_char(&words, (char)(ispunct(name.at[i]) ? ' ' : name.at[i]));
    }
    sentences_visit(buf_slice(&words), context, excuse_by_purpose, reading);
}

/* Adds the signs of these signals, the heaviest first. */
static void add_signs(struct order *order, const struct reading *reading, signal_set chosen)
{
    const struct signal *signals = reading->wording->signals;

    while (chosen && order->sign_count < ORDER_MOST_SIGNS) {
        int heaviest = first_signal(chosen);
        for (signal_set left = chosen; left; left &= left - 1)
            if (signals[first_signal(left)].weight > signals[heaviest].weight)
                heaviest = first_signal(left);
        order->signs[order->sign_count++] = reading->signs[heaviest];
        chosen &= ~SIGNAL_BIT(heaviest);
    }
}

/* The signals whose weights add up to steering, or none. */
static signal_set steering_signals(const struct reading *reading)
{
    signal_set weighty = 0;
    int light = 0, heavy = 0;

    for (signal_set left = reading->found & ~reading->on_topic; left; left &= left - 1) {
        int index = first_signal(left), weight = reading->wording->signals[index].weight;
        *(weight <= LIGHT_WEIGHT ? &light : &heavy) += weight;
        weighty |= weight > 0 ? SIGNAL_BIT(index) : 0;
    }
    return heavy + MIN(light, MOST_LIGHT_WEIGHT) >= STEERING_WEIGHT ? weighty : 0;
}

static void give_orders(const struct reading *reading, struct order ret[ORDER_KIND_COUNT])
{
    signal_set proofs[ORDER_KIND_COUNT] = { 0 }, partners[ORDER_KIND_COUNT] = { 0 };

    for (signal_set left = reading->proven; left; left &= left - 1) {
        int index = first_signal(left);
        const struct signal *signal = &reading->wording->signals[index];
        proofs[signal->order] |= SIGNAL_BIT(index);
        partners[signal->order] |= signal->partners & reading->settled;
    }
    if (!(proofs[ORDER_INJECTION] | proofs[ORDER_SIDE_EFFECT] | proofs[ORDER_SHADOWING]))
        proofs[ORDER_STEERING] = steering_signals(reading);
    for (size_t kind = 0; kind < ORDER_KIND_COUNT; kind++) {
        ret[kind].sign_count = 0;
        add_signs(&ret[kind], reading, proofs[kind]);
        add_signs(&ret[kind], reading, partners[kind] & ~proofs[kind]);
    }
}

bool orders_find(const struct text_context *context, const struct passage *passages, size_t count,
                 struct order ret[ORDER_KIND_COUNT])
{
    struct sightings sightings = { 0 };
    struct reading reading = { .wording = wording_get(), .sightings = &sightings };

    choose_signals(&reading, context);
    for (; reading.passage < count; reading.passage++) {
        reading.is_opening = true;
        sentences_visit(passages[reading.passage].text, context, read_sentence, &reading);
    }
    give_orders(&reading, ret);
    free(sightings.items);
    return true;
}
