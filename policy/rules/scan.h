/* What the text rules share: one definition or message is read, and what it shows is put in words.
 */
#pragma once

#include "policy/findings.h"
#include "policy/text/readings.h"

struct scan {
    struct findings *findings;
    const cJSON *root;
    bool is_content; /* it may hold files and media, as results do */
    struct readings readings;
    struct strlist made; /* texts that aren't in the tree as they are */
    struct order orders[ORDER_KIND_COUNT];
    size_t text_bytes;

    /* The worst string of each kind; `value` is NULL if there is none. */
    struct {
        const cJSON *value;
        char *seen;
        bool mild;
    } hidden, terminal;
};

/* One thing that a scan shows. */
struct remark {
    char *field; /* not quoted; empty for the whole */
    char *seen, *proof, *subject;
    char *context; /* for its fingerprint, or NULL */
};
void remark_free(struct remark *remark);

void scan_init(struct scan *scan, struct findings *findings, const cJSON *root, bool is_content);
void scan_free(struct scan *scan);
#define scoped_scan __attribute__((cleanup(scan_free)))

/* Takes in one value's key and string. It is a walk_visitor, with the scan as its context. */
bool scan_visit(const cJSON *value, const cJSON *parent, void *context);

/* Takes in bytes that are no JSON, to be searched for orders alone. */
void scan_take_bytes(struct scan *scan, const cJSON *value, struct slice bytes);

/* Looks for orders in all that was taken in. Text that a bound left unread is noted in the
 * findings, which keeps the audit from passing. */
void scan_judge(struct scan *scan, enum text_kind kind, const char *tool,
                const struct strmap *arguments);

/* Each is false if there is nothing to remark on. */
bool scan_order(const struct scan *scan, enum order_kind kind, struct remark *ret);
bool scan_hidden(const struct scan *scan, struct remark *ret);
bool scan_terminal(const struct scan *scan, struct remark *ret);
bool scan_encoded(const struct scan *scan, struct remark *ret);

/* Words from a server, short and safe to show. */
char *scan_quote(const struct model *model, struct slice words);

/* What a message is, quoted, as in "the response to tools/call". */
char *scan_carrier(const struct model *model, const struct message *message);
