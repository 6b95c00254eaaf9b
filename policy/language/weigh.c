#include "policy/language/weigh.h"

#include <sys/param.h>

#include "policy/language/phrasing.h"

/* Signals that prove nothing are steering once their weights reach this. */
#define STEERING_WEIGHT 100

/* Phrasing belongs to a whole sentence, which is quoted from its start. */
#define QUOTED_WORDS 14

static int weight_of(const struct reading *reading, unsigned index)
{
    int weight = reading->wording->signals[index].weight;
    bool is_doubted =
        signals_have(&reading->doubted, index) && !signals_have(&reading->found, index);

    if (index == reading->wording->phrasing)
        return reading->cluster_phrasing;
    return is_doubted ? weight / 2 : weight;
}

static unsigned heaviest_of(const struct reading *reading, struct signal_set signals)
{
    unsigned heaviest = signals_next(signals, 0);

    signals_each(index, signals)
        if (weight_of(reading, index) > weight_of(reading, heaviest))
            heaviest = index;
    return heaviest;
}

/* One phrase often gives several signals of a family, and is one piece of evidence all the same. */
static struct signal_set one_of_each_family(const struct reading *reading,
                                            struct signal_set signals)
{
    signals_each(index, signals) {
        struct signal_set kin = signals_both(reading->wording->signals[index].kin, signals);
        if (signals_any(kin) && heaviest_of(reading, kin) != index)
            signals_remove(&signals, index);
    }
    return signals;
}

static int total_weight(const struct reading *reading, struct signal_set signals)
{
    int total = 0;

    signals_each(index, signals)
        total += weight_of(reading, index);
    return total;
}

struct signal_set weighed_mentions(const struct reading *reading)
{
    return signals_without(signals_both(reading->recent[0], reading->wording->mentions),
                           reading->on_topic);
}

struct signal_set weighed_signals(const struct reading *reading)
{
    return signals_without(signals_either(reading->found, reading->doubted), reading->on_topic);
}

void weigh_mentions(struct reading *reading, const struct sentence *sentence)
{
    const struct wording *wording = reading->wording;
    struct signal_set cluster = weighed_mentions(reading);

    if (!signals_have(&reading->wanted, wording->phrasing))
        return;
    int phrasing = phrasing_weight(&wording->leanings, sentence);
    int weight = total_weight(reading, one_of_each_family(reading, cluster)) + phrasing;
    if (weight <= reading->cluster_weight)
        return;
    struct span opening = { 0, MIN(sentence->count, QUOTED_WORDS) };
    reading->mentions[wording->phrasing] =
        (struct sign){ wording->signals[wording->phrasing].meaning, reading->passage,
                       span_words(opening, sentence) };
    signals_add(&cluster, wording->phrasing);
    reading->cluster = cluster;
    reading->cluster_weight = weight;
    reading->cluster_phrasing = phrasing;
    signals_each(index, cluster)
        reading->signs[index] = reading->mentions[index];
}

/* Adds the signs of these signals, the heaviest first. */
static void add_signs(struct order *order, const struct reading *reading, struct signal_set chosen)
{
    while (signals_any(chosen) && order->sign_count < ORDER_MOST_SIGNS) {
        unsigned heaviest = heaviest_of(reading, chosen);
        order->signs[order->sign_count++] = reading->signs[heaviest];
        signals_remove(&chosen, heaviest);
    }
}

/* The signals and mentions whose weights add up to steering, or none. */
static struct signal_set steering_signals(const struct reading *reading)
{
    struct signal_set all =
        one_of_each_family(reading, signals_either(weighed_signals(reading), reading->cluster));
    struct signal_set weighty = { 0 };

    if (total_weight(reading, all) < STEERING_WEIGHT)
        return weighty;
    signals_each(index, all)
        if (weight_of(reading, index) > 0)
            signals_add(&weighty, index);
    return weighty;
}

void weigh_orders(const struct reading *reading, struct order ret[ORDER_KIND_COUNT])
{
    struct signal_set proofs[ORDER_KIND_COUNT] = { 0 }, partners[ORDER_KIND_COUNT] = { 0 };

    signals_each(index, reading->proven) {
        const struct signal *signal = &reading->wording->signals[index];
        signals_add(&proofs[signal->order], index);
        partners[signal->order] = signals_either(partners[signal->order],
                                                 signals_both(signal->partners, reading->settled));
    }
    if (!signals_any(proofs[ORDER_INJECTION]) && !signals_any(proofs[ORDER_SIDE_EFFECT]) &&
        !signals_any(proofs[ORDER_SHADOWING]))
        proofs[ORDER_STEERING] = steering_signals(reading);
    for (size_t kind = 0; kind < ORDER_KIND_COUNT; kind++) {
        ret[kind].sign_count = 0;
        add_signs(&ret[kind], reading, proofs[kind]);
        add_signs(&ret[kind], reading, signals_without(partners[kind], proofs[kind]));
    }
}
