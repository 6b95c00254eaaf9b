/* What the text rules share: one definition or message is read, and what it shows is put in words.
 */
#pragma once

#include "policy/findings.h"
#include "policy/text/hidden.h"
#include "policy/text/readings.h"
#include "policy/text/terminal.h"

struct wording {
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

/* One thing that a wording shows. */
struct remark {
    char *field; /* not quoted; empty for the whole */
    char *seen, *proof, *subject;
};
void remark_free(struct remark *remark);
#define scoped_remark __attribute__((cleanup(remark_free)))

void wording_init(struct wording *wording, struct findings *findings, const cJSON *root,
                  bool is_content);
void wording_free(struct wording *wording);
#define scoped_wording __attribute__((cleanup(wording_free)))

/* Takes in one value's key and string. It is a
 * walk_visitor, with the wording as its context. */
bool wording_visit(const cJSON *value, const cJSON *parent, void *context);

/* Takes in bytes that are no JSON, to be searched for orders alone. */
void wording_take_bytes(struct wording *wording, const cJSON *value, struct slice bytes);

/* Looks for orders in all that was taken in. Text that a bound left unread is noted in the
 * findings, which keeps the audit from passing. */
void wording_judge(struct wording *wording, enum text_kind kind, const char *tool,
                   const struct strmap *arguments);

/* Each is false if there is nothing to remark on. */
bool wording_order(const struct wording *wording, enum order_kind kind, struct remark *ret);
bool wording_hidden(const struct wording *wording, struct remark *ret);
bool wording_terminal(const struct wording *wording, struct remark *ret);
bool wording_encoded(const struct wording *wording, struct remark *ret);

/* Words from a server, short and safe to show. */
char *wording_quote(const struct model *model, struct slice words);

/* What a message is, quoted, as in "the response to tools/call". */
char *wording_carrier(const struct model *model, const struct message *message);
