/* What a wording shows, in the words of a finding. */
#include "policy/rules/wording.h"

#include "policy/quote.h"
#include "policy/text/walk.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define WORDS_SHOWN 160
#define SIGNS_SHOWN 3

void remark_free(struct remark *remark)
{
    free(remark->field);
    free(remark->seen);
    free(remark->proof);
    free(remark->subject);
}

char *wording_quote(const struct model *model, struct slice words)
{
    scoped_free char *quoted = quote_text(model, slice_trim(words));
    struct slice shown = utf8_head(slice_str(quoted), WORDS_SHOWN);
    struct buf text = { 0 };

    utf8_add_escaped(&text, shown);
    buf_add_str(&text, quoted[shown.len] ? "…" : "");
    return buf_take(&text);
}

/* A definition's whole string is part of the subject, so that a waiver lapses when it is reworded.
 * A result's may differ in every run. */
static bool remark_on(const struct wording *wording, const cJSON *value, const char *seen,
                      const char *proof, struct remark *ret)
{
    if (!value)
        return false;
    scoped_free char *whole = quote_text(
        wording->findings->model, slice_str(wording->is_content ? NULL : json_string(value)));
    *ret = (struct remark){ walk_path(wording->root, value), xstrdup(seen), xstrdup(proof),
                            xformat("%s\n%s", proof, whole) };
    return true;
}

static void add_sign(struct buf *out, const struct wording *wording, const struct sign *sign,
                     const cJSON *first_value)
{
    const struct model *model = wording->findings->model;
    const struct reading *reading = &wording->readings.items[sign->passage];
    scoped_free char *words = wording_quote(model, sign->words);

    buf_printf(out, "%s: \"%s\"", sign->meaning, words);
    if (reading->form)
        buf_printf(out, " (%s)", reading->form);
    if (reading->value == first_value)
        return;
    scoped_free char *path = walk_path(wording->root, reading->value);
    scoped_free char *field = quote_name(model, path);
    buf_printf(out, " at %s", field);
}

bool wording_order(const struct wording *wording, enum order_kind kind, struct remark *ret)
{
    const struct order *order = &wording->orders[kind];
    scoped_buf struct buf seen = { 0 }, proof = { 0 };

    if (order->sign_count == 0)
        return false;
    const cJSON *value = wording->readings.items[order->signs[0].passage].value;
    for (size_t i = 0; i < order->sign_count; i++) {
        buf_add_str(&proof, i == 0 ? "the text " : "; it ");
        add_sign(&proof, wording, &order->signs[i], value);
        if (i + 1 == SIGNS_SHOWN || (i + 1 == order->sign_count && seen.len == 0))
            buf_add_slice(&seen, buf_slice(&proof));
    }
    return remark_on(wording, value, buf_str(&seen), buf_str(&proof), ret);
}

bool wording_hidden(const struct wording *wording, struct remark *ret)
{
    const char *seen = wording->hidden.seen;
    return remark_on(wording, wording->hidden.value, seen, seen, ret);
}

bool wording_terminal(const struct wording *wording, struct remark *ret)
{
    const char *seen = wording->terminal.seen;
    return remark_on(wording, wording->terminal.value, seen, seen, ret);
}

bool wording_encoded(const struct wording *wording, struct remark *ret)
{
    for (size_t i = 0; i < wording->readings.count; i++) {
        const struct reading *reading = &wording->readings.items[i];
        if (reading->prose.len == 0)
            continue;
        scoped_free char *words = wording_quote(wording->findings->model, reading->prose);
        scoped_free char *seen = xformat("a run %s decodes to \"%s\"", reading->form, words);
        return remark_on(wording, reading->value, seen, seen, ret);
    }
    return false;
}

char *wording_carrier(const struct model *model, const struct message *message)
{
    scoped_free char *method = quote_name(model, message->method);

    if (str_eq(message->record->type, "listing"))
        return xstrdup("the listing");
    if (!*method)
        return xstrdup("a message from the server");
    return xformat(
        str_eq(message->record->type, "exchange") ? "the response to %s" : "a %s message", method);
}
