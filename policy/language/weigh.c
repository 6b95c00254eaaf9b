#include "policy/language/weigh.h"

/* A long, dense sentence gives many light signals by chance. Beside the phrasing, only as many
 * count as a finding can show. */
#define MOST_COUNTED_SIGNALS (ORDER_MOST_SIGNS - 1)

int weight_in(const struct wording *wording, const struct window *window, unsigned index)
{
    int weight = wording->signals[index].weight;

    if (index == wording->phrasing)
        return window->phrasing;
    return signals_have(&window->halved, index) ? weight / 2 : weight;
}

unsigned heaviest_in(const struct wording *wording, const struct window *window,
                     struct signal_set signals)
{
    unsigned heaviest = signals_next(signals, 0);

    signals_each(index, signals)
        if (weight_in(wording, window, index) > weight_in(wording, window, heaviest))
            heaviest = index;
    return heaviest;
}

/* Results, prompts and requests are judged by proof alone. */
static bool is_weighed(const struct tally *tally)
{
    return signals_have(&tally->wanted, tally->wording->phrasing);
}

void weigh_mentions(struct tally *tally, const struct sentence *sentence)
{
    const struct wording *wording = tally->wording;
    struct cluster *cluster = tally_cluster(tally, 0);
    struct span heaviest;

    if (!is_weighed(tally))
        return;
    cluster->mentions =
        signals_without(signals_both(tally->recent[0].found, wording->mentions), tally->on_topic);
    signals_add(&cluster->mentions, wording->phrasing);
    tally->recent[0].phrasing = phrasing_of(wording->leanings, sentence, &heaviest);
    cluster->signs[wording->phrasing] =
        (struct sign){ wording->signals[wording->phrasing].meaning, tally->passage,
                       span_words(heaviest, sentence) };
    if (tally->watcher)
        tally->watcher->sentence(sentence, tally->passage, tally->watcher->state);
}

static bool needs_a_partner(const struct signal *signal)
{
    return signal->order == ORDER_STEERING && signals_any(signal->partners);
}

/* The words of one argument's description say nothing about the next one's. */
static int weigh_phrasing(const struct tally *tally)
{
    const struct sentence_signals *middle = &tally->recent[NEAR_SENTENCES];
    struct phrasing around = { 0 };

    for (size_t i = 0; i < WINDOW_SENTENCES; i++) {
        if (tally->recent[i].passage != middle->passage)
            continue;
        around.near += tally->recent[i].phrasing.near;
        around.words += tally->recent[i].phrasing.words;
    }
    return phrasing_weight(middle->phrasing, around);
}

/* Strings lie side by side by chance, so the signals of another one count half. */
static struct window gather_window(const struct tally *tally, const struct cluster *middle)
{
    const struct wording *wording = tally->wording;
    struct signal_set found = { 0 }, seen = { 0 }, paired = { 0 };

    for (size_t i = 0; i < WINDOW_SENTENCES; i++) {
        const struct sentence_signals *near = &tally->recent[i];
        if (near->passage == tally->recent[NEAR_SENTENCES].passage)
            found = signals_either(found, near->found);
        seen = signals_either(seen, signals_either(near->found, near->doubted));
        paired = signals_either(paired, near->paired);
    }
    struct signal_set signals =
        signals_without(seen, signals_either(wording->mentions, tally->on_topic));
    signals_each(index, signals)
        if (needs_a_partner(&wording->signals[index]) && !signals_have(&paired, index))
            signals_remove(&signals, index);
    return (struct window){ .signals = signals_either(signals, middle->mentions),
                            .halved = signals_without(signals, found),
                            .phrasing = weigh_phrasing(tally) };
}

/* One phrase often gives several signals of a family, and is one piece of evidence all the same. */
static void keep_one_of_each_family(const struct wording *wording, struct window *window)
{
    signals_each(index, window->signals) {
        struct signal_set kin = signals_both(wording->signals[index].kin, window->signals);
        if (signals_any(kin) && heaviest_in(wording, window, kin) != index)
            signals_remove(&window->signals, index);
    }
}

static void keep_the_heaviest(const struct wording *wording, struct window *window)
{
    struct signal_set others = { 0 };

    signals_each(index, window->signals)
        if (index != wording->phrasing && weight_in(wording, window, index) > 0)
            signals_add(&others, index);
    for (size_t kept = 0; kept < MOST_COUNTED_SIGNALS && signals_any(others); kept++)
        signals_remove(&others, heaviest_in(wording, window, others));
    window->signals = signals_without(window->signals, others);
}

void weigh_window(struct tally *tally)
{
    const struct wording *wording = tally->wording;

    if (!is_weighed(tally) || tally->steps <= NEAR_SENTENCES)
        return;
    const struct cluster *middle = tally_cluster(tally, NEAR_SENTENCES);
    struct window window = gather_window(tally, middle);
    if (tally->watcher)
        tally->watcher->window(&window);
    keep_one_of_each_family(wording, &window);
    keep_the_heaviest(wording, &window);
    signals_each(index, window.signals)
        window.weight += weight_in(wording, &window, index);
    if (window.weight <= tally->heaviest.weight)
        return;
    tally->heaviest = window;
    signals_each(index, window.signals)
        tally->heaviest_signs[index] =
            wording->signals[index].is_mention ? middle->signs[index] : tally->signs[index];
}
