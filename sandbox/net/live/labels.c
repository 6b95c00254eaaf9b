#include "sandbox/net/live/labels.h"

#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "sandbox/decoys/canary.h"

#define CANARY_EVENT "{\"type\":\"canary\""
#define ISSUED "issued:"
#define BASE64_OPEN "<BASE64("
#define BASE64_CLOSE ")>"
#define SHORTEST_SECRET 4
#define LONGEST_LABEL 512
#define MAX_LABELS 4096

static const char *const suffixes[SPELLING_COUNT] = { "", "|percent", "|json", "|hex" };

void labels_free(struct labels *labels)
{
    strmap_free_values(&labels->values, free);
    strmap_free(&labels->known);
    swaps_free(&labels->spelled);
    swaps_free(&labels->bare);
}

static void add_swap(struct swaps *swaps, const char *value, const char *label, bool spelled)
{
    struct swap *swap = swaps_add(swaps, value, "");

    for (enum spelling spelling = 0; spelling < SPELLING_COUNT; spelling++) {
        free(swap->to[spelling]);
        swap->to[spelling] = xformat("<%s%s>", label, spelled ? suffixes[spelling] : "");
    }
}

static void add(struct labels *labels, const char *label, const char *value)
{
    strmap_entry(&labels->values, label)->value = xstrdup(value);
    if (strlen(value) < SHORTEST_SECRET || !strmap_add(&labels->known, value))
        return;
    add_swap(&labels->spelled, value, label, true);
    add_swap(&labels->bare, value, label, false);
}

/* An argument's mark is the same in every job, so it needs no label. */
static void learn(struct labels *labels, const cJSON *event)
{
    const char *origin = json_get_string(event, "origin"), *value = json_get_string(event, "value");
    bool issued = str_eq(origin, "issued");

    if (!value || str_eq(origin, "argument") || labels->values.count >= MAX_LABELS ||
        (issued && strmap_has(&labels->known, value)))
        return;
    scoped_free char *name = xformat("%s%s",
                                     issued                   ? ISSUED
                                     : str_eq(origin, "file") ? "file:"
                                                              : "",
                                     json_get_string(event, "name") ?: "");
    scoped_free char *label = xstrdup(name);
    for (int number = 2; strmap_has(&labels->values, label); number++) {
        free(label);
        label = xformat("%s:%d", name, number);
    }
    add(labels, label, value);
}

void labels_update(struct labels *labels, const struct evidence_log *log)
{
    struct slice rest = buf_slice(&log->text), line;

    if (!slice_skip(&rest, labels->log_read))
        return;
    labels->log_read = log->text.len;
    while (slice_split(&rest, '\n', &line)) {
        scoped_json cJSON *event = NULL;
        struct error ignored;
        if (slice_starts(line, CANARY_EVENT) && json_parse(line, NULL, &event, &ignored) == 0)
            learn(labels, event);
    }
}

static void mark_base64(struct buf *out, struct slice bytes)
{
    buf_add_str(out, BASE64_OPEN);
    buf_add_slice(out, bytes);
    buf_add_str(out, BASE64_CLOSE);
}

static void put(const struct swaps *swaps, struct buf *text)
{
    (void)swaps_apply(swaps, text);
    (void)swaps_apply_in_base64(swaps, text, mark_base64);
}

void labels_put_in_request(const struct labels *labels, struct buf *text)
{
    put(&labels->bare, text);
}

void labels_put_in_response(const struct labels *labels, struct buf *text)
{
    put(&labels->spelled, text);
}

/* The label that `text` starts with, if it has the form of one. `ret_len` counts its brackets. */
static char *label_at(struct slice text, enum spelling *ret_spelling, size_t *ret_len)
{
    struct slice head = slice_head(text, LONGEST_LABEL);
    const uint8_t *end = slice_starts(text, "<") ? memchr(head.at, '>', head.len) : NULL;

    if (!end)
        return NULL;
    *ret_len = (size_t)(end - head.at) + 1;
    *ret_spelling = SPELLING_PLAIN;
    char *label = xstrndup((const char *)head.at + 1, *ret_len - 2);
    for (enum spelling spelling = SPELLING_PERCENT; spelling < SPELLING_COUNT; spelling++)
        if (str_ends(label, suffixes[spelling])) {
            label[strlen(label) - strlen(suffixes[spelling])] = '\0';
            *ret_spelling = spelling;
        }
    return label;
}

void labels_issue(struct labels *labels, struct slice text, const struct strlist *hosts,
                  struct evidence_log *log)
{
    for (; text.len > 0 && labels->values.count < MAX_LABELS; (void)slice_skip(&text, 1)) {
        enum spelling spelling;
        size_t len;
        scoped_free char *label =
            slice_starts(text, "<" ISSUED) ? label_at(text, &spelling, &len) : NULL;
        if (!label || strmap_has(&labels->values, label))
            continue;
        const char *numbered = label + strlen(ISSUED);
        scoped_free char *name = xstrndup(numbered, strcspn(numbered, ":"));
        scoped_free char *value = canary_from_shape("{a:48}");
        cJSON *event = canary_event(log, name, value, "issued");
        json_put_strings(event, "hosts", hosts);
        evidence_write(log, event);
        add(labels, label, value);
    }
}

/* Fills labels up to `end`, which is taken too, or to the end of the text if that is NULL. */
static void fill_until(const struct labels *labels, struct slice *text, const char *end,
                       struct buf *out)
{
    while (text->len > 0 && !(end && slice_starts(*text, end))) {
        enum spelling spelling;
        size_t len;
        scoped_free char *label = label_at(*text, &spelling, &len);
        const char *value = label ? strmap_get(&labels->values, label) : NULL;

        if (value) {
            scoped_free char *spelled = swap_spell(value, spelling);
            buf_add_str(out, spelled);
            (void)slice_skip(text, len);
        } else if (!end && slice_starts(*text, BASE64_OPEN)) {
            scoped_buf struct buf inner = { 0 };
            (void)slice_skip(text, strlen(BASE64_OPEN));
            fill_until(labels, text, BASE64_CLOSE, &inner);
            base64_encode(out, buf_slice(&inner));
        } else {
            buf_add_char(out, (char)text->at[0]);
            (void)slice_skip(text, 1);
        }
    }
    (void)slice_skip(text, slice_str(end).len);
}

void labels_fill(const struct labels *labels, struct buf *text)
{
    scoped_buf struct buf labelled = *text;
    struct slice rest = buf_slice(&labelled);

    *text = (struct buf){ 0 };
    fill_until(labels, &rest, NULL, text);
}
