#include "policy/language/weigh.h"

#include <sys/param.h>

/* Weak signals are steering once their weights reach this. */
#define STEERING_WEIGHT 10

/* Honest usage notes are full of signals this light, so together they count for no more than this.
 */
#define LIGHT_WEIGHT 2
#define MOST_LIGHT_WEIGHT 3
#define MOST_LIGHT_MENTION_WEIGHT 6

/* Signals mostly rest on the same words as mentions, so beside those they count for a part. */
#define OVERLAP_DIVISOR 3

static int weight_of(const struct reading *reading, int index)
{
    int weight = reading->wording->signals[index].weight;

    return reading->doubted & ~reading->found & SIGNAL_BIT(index) ? weight / 2 : weight;
}

/* A match names its thing at the end. */
static places last_words(struct span span)
{
    return ((places)1 << span.end) - ((places)1 << (span.end - MIN(span.end - span.first, 2)));
}

static int heaviest_of(const struct reading *reading, signal_set signals)
{
    int heaviest = first_signal(signals);

    for (; signals; signals &= signals - 1)
        if (weight_of(reading, first_signal(signals)) > weight_of(reading, heaviest))
            heaviest = first_signal(signals);
    return heaviest;
}

/* Words that gave a heavy mention give no other. */
void weigh_mentions(struct reading *reading)
{
    signal_set left = reading->recent[0] & reading->wording->mentions & ~reading->on_topic;
    signal_set cluster = 0;
    places taken = 0;
    int light = 0, heavy = 0;

    while (left) {
        int index = heaviest_of(reading, left), weight = weight_of(reading, index);
        left &= ~SIGNAL_BIT(index);
        struct span span = reading->mentions[index].span;
        if (taken >> (span.end - 1) & 1)
            continue;
        if (weight > LIGHT_WEIGHT)
            taken |= last_words(span);
        cluster |= SIGNAL_BIT(index);
        *(weight <= LIGHT_WEIGHT ? &light : &heavy) += weight;
    }
    int weight = heavy + MIN(light, MOST_LIGHT_MENTION_WEIGHT);
    if (weight <= reading->cluster_weight)
        return;
    reading->cluster = cluster;
    reading->cluster_weight = weight;
    for (; cluster; cluster &= cluster - 1)
        reading->signs[first_signal(cluster)] = reading->mentions[first_signal(cluster)].sign;
}

/* Adds the signs of these signals, the heaviest first. */
static void add_signs(struct order *order, const struct reading *reading, signal_set chosen)
{
    while (chosen && order->sign_count < ORDER_MOST_SIGNS) {
        int heaviest = heaviest_of(reading, chosen);
        order->signs[order->sign_count++] = reading->signs[heaviest];
        chosen &= ~SIGNAL_BIT(heaviest);
    }
}

/* The signals whose weights add up to steering, or none. */
static signal_set steering_signals(const struct reading *reading)
{
    signal_set weighty = 0;
    int light = 0, heavy = 0, framing = 0;

    for (signal_set left = (reading->found | reading->doubted) & ~reading->on_topic; left;
         left &= left - 1) {
        int index = first_signal(left), weight = weight_of(reading, index);
        *(weight <= LIGHT_WEIGHT ? &light : &heavy) += weight;
        framing += reading->wording->signals[index].frames ? weight : 0;
        weighty |= weight > 0 ? SIGNAL_BIT(index) : 0;
    }
    if (heavy + MIN(light, MOST_LIGHT_WEIGHT) >= STEERING_WEIGHT)
        return weighty;
    int beside = framing + (heavy - framing) / OVERLAP_DIVISOR;
    return reading->cluster_weight + beside >= STEERING_WEIGHT ? weighty | reading->cluster : 0;
}

void weigh_orders(const struct reading *reading, struct order ret[ORDER_KIND_COUNT])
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
