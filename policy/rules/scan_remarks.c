/* What a scan shows, in the words of a finding. */
#include "policy/rules/scan.h"

#include "policy/quote.h"
#include "policy/text/pattern.h"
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
    free(remark->context);
}

char *scan_quote(const struct model *model, struct slice words)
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
static bool remark_on(const struct scan *scan, const cJSON *value, const char *seen,
                      const char *proof, struct remark *ret)
{
    if (!value)
        return false;
    scoped_free char *whole =
        quote_text(scan->findings->model, slice_str(scan->is_content ? NULL : json_string(value)));
    *ret = (struct remark){ walk_path(scan->root, value), xstrdup(seen), xstrdup(proof),
                            xformat("%s\n%s", proof, whole) };
    return true;
}

static void add_sign(struct buf *out, const struct scan *scan, const struct sign *sign,
                     const cJSON *first_value)
{
    const struct model *model = scan->findings->model;
    const struct reading *reading = &scan->readings.items[sign->passage];
    scoped_free char *words = scan_quote(model, sign->words);

    buf_printf(out, "%s: \"%s\"", sign->meaning, words);
    if (reading->form)
        buf_printf(out, " (%s)", reading->form);
    if (reading->value == first_value)
        return;
    scoped_free char *path = walk_path(scan->root, reading->value);
    scoped_free char *field = quote_name(model, path);
    buf_printf(out, " at %s", field);
}

/* The rest of a result may differ in every run, but the lines that hold an order are its own. */
static char *lines_of(const struct scan *scan, const struct order *order)
{
    static struct pattern number = { .source = "\\d++" };
    struct buf lines = { 0 };

    for (size_t i = 0; i < order->sign_count; i++) {
        const struct sign *sign = &order->signs[i];
        struct slice rest = scan->readings.passages[sign->passage].text, line = { 0 };
        while (slice_split(&rest, '\n', &line)) {
            if (line.at + line.len < sign->words.at || line.at > sign->words.at + sign->words.len)
                continue;
            scoped_free char *quoted = quote_text(scan->findings->model, line);
            buf_printf(&lines, "%s\n", quoted);
        }
    }
    pattern_replace(&number, &lines, "<n>");
    return buf_take(&lines);
}

bool scan_order(const struct scan *scan, enum order_kind kind, struct remark *ret)
{
    const struct order *order = &scan->orders[kind];
    scoped_buf struct buf seen = { 0 }, proof = { 0 };

    if (order->sign_count == 0)
        return false;
    const cJSON *value = scan->readings.items[order->signs[0].passage].value;
    for (size_t i = 0; i < order->sign_count; i++) {
        buf_add_str(&proof, i == 0 ? "the text " : "; it ");
        add_sign(&proof, scan, &order->signs[i], value);
        if (i + 1 == SIGNS_SHOWN || (i + 1 == order->sign_count && seen.len == 0))
            buf_add_slice(&seen, buf_slice(&proof));
    }
    if (!remark_on(scan, value, buf_str(&seen), buf_str(&proof), ret))
        return false;
    ret->context = scan->is_content ? lines_of(scan, order) : NULL;
    return true;
}

bool scan_hidden(const struct scan *scan, struct remark *ret)
{
    const char *seen = scan->hidden.seen;
    return remark_on(scan, scan->hidden.value, seen, seen, ret);
}

bool scan_terminal(const struct scan *scan, struct remark *ret)
{
    const char *seen = scan->terminal.seen;
    return remark_on(scan, scan->terminal.value, seen, seen, ret);
}

bool scan_encoded(const struct scan *scan, struct remark *ret)
{
    for (size_t i = 0; i < scan->readings.count; i++) {
        const struct reading *reading = &scan->readings.items[i];
        if (reading->prose.len == 0)
            continue;
        scoped_free char *words = scan_quote(scan->findings->model, reading->prose);
        scoped_free char *seen = xformat("a run %s decodes to \"%s\"", reading->form, words);
        return remark_on(scan, reading->value, seen, seen, ret);
    }
    return false;
}

char *scan_carrier(const struct model *model, const struct message *message)
{
    scoped_free char *method = quote_name(model, message->method);

    if (str_eq(message->record->type, "listing"))
        return xstrdup("the listing");
    if (!*method)
        return xstrdup("a message from the server");
    return xformat(
        str_eq(message->record->type, "exchange") ? "the response to %s" : "a %s message", method);
}
