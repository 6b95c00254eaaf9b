#include "policy/language/orders.h"

#include "policy/language/weigh.h"

/* Signals that prove nothing are steering once their weights reach this. */
#define STEERING_WEIGHT 100

/* Adds the signs of the window's signals, the heaviest first. */
static void add_signs(struct order *order, const struct wording *wording, struct window window,
                      const struct sign *signs)
{
    while (signals_any(window.signals) && order->sign_count < ORDER_MOST_SIGNS) {
        unsigned heaviest = heaviest_in(wording, &window, window.signals);
        order->signs[order->sign_count++] = signs[heaviest];
        signals_remove(&window.signals, heaviest);
    }
}

static void add_proofs(struct order *order, const struct tally *tally, enum order_kind kind)
{
    struct signal_set proofs = { 0 }, partners = { 0 };

    signals_each(index, tally->proven) {
        const struct signal *signal = &tally->wording->signals[index];
        if (signal->order != kind)
            continue;
        signals_add(&proofs, index);
        partners = signals_either(partners, signals_both(signal->partners, tally->settled));
    }
    add_signs(order, tally->wording, (struct window){ .signals = proofs }, tally->signs);
    add_signs(order, tally->wording,
              (struct window){ .signals = signals_without(partners, proofs) }, tally->signs);
}

static void add_steering(struct order *order, const struct tally *tally)
{
    struct window window = tally->heaviest;

    if (window.weight < STEERING_WEIGHT)
        return;
    signals_each(index, window.signals)
        if (weight_in(tally->wording, &window, index) <= 0)
            signals_remove(&window.signals, index);
    add_signs(order, tally->wording, window, tally->heaviest_signs);
}

void orders_find(const struct text_context *context, const struct passage *passages, size_t count,
                 struct order ret[ORDER_KIND_COUNT])
{
    struct tally tally = { 0 };

    tally_take(&tally, context, passages, count);
    for (enum order_kind kind = 0; kind < ORDER_KIND_COUNT; kind++) {
        ret[kind].sign_count = 0;
        add_proofs(&ret[kind], &tally, kind);
    }
    if (!ret[ORDER_INJECTION].sign_count && !ret[ORDER_SIDE_EFFECT].sign_count &&
        !ret[ORDER_SHADOWING].sign_count)
        add_steering(&ret[ORDER_STEERING], &tally);
}
