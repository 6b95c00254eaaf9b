#include "probes/remote/attempt.h"

#include "proto/base/alloc.h"
#include "proto/base/utf8.h"
#include "proto/challenge.h"
#include "proto/given_url.h"
#include "proto/jsonrpc.h"

#define MOST_PAGES 10
#define LONGEST_TEXT (4 * KIB)
#define LONGEST_NAME 512
#define SHORTEST_ID 16

static void put_text(cJSON *container, const char *key, const struct web *web, const char *text,
                     size_t most)
{
    if (!text)
        return;
    scoped_free char *redacted = web_redact(web, text);
    redacted[utf8_head(slice_str(redacted), most).len] = '\0';
    json_put_string(container, key, redacted);
}

static bool looks_like_id(const char *word)
{
    return strlen(word) >= SHORTEST_ID && strpbrk(word, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

static bool names_session(const char *name)
{
    return name && (given_url_names_secret(name) || strcasestr(name, "session") ||
                    str_in(name, "sid", "id"));
}

void attempt_put_message_url(cJSON *event, const struct web *web, const char *url)
{
    const char *at = url ? strstr(url, "//") : NULL;
    scoped_buf struct buf shown = { 0 };
    scoped_free char *previous = NULL;

    if (!at)
        return;
    for (at += 2 + strcspn(at + 2, "/?"); *at && shown.len < LONGEST_TEXT;) {
        char *word = xstrndup(at + 1, strcspn(at + 1, "/?&=;"));
        bool is_id = looks_like_id(word) || (*at == '=' && *word && names_session(previous));
        buf_printf(&shown, "%c%s", *at, is_id ? "<id>" : word);
        at += 1 + strlen(word);
        free(previous);
        previous = word;
    }
    put_text(event, "postTo", web, buf_str(&shown), LONGEST_TEXT);
}

/* The names, or NULL if there was no list. `ret_more` is set if some were left unread. */
static cJSON *list_names(struct caller *caller, bool all_pages, bool *ret_more)
{
    scoped_strlist struct strlist cursors = { 0 };
    int64_t room = caller->contact->limits->list_items;
    const char *cursor = NULL;
    cJSON *names = NULL;

    while (caller_list(caller, cursor)) {
        const cJSON *page = json_get(caller->answer.message, "result");
        names = names ?: json_new_array();
        json_each(tool, json_get_array(page, "tools"))
            if (room-- > 0)
                put_text(names, NULL, caller->contact->web, json_get_string(tool, "name"),
                         LONGEST_NAME);
        cursor = json_get_string(page, "nextCursor");
        if (cursor && strlist_has(&cursors, cursor))
            cursor = NULL;
        if (!cursor || !all_pages || room <= 0 || cursors.count + 1 == MOST_PAGES)
            break;
        strlist_add(&cursors, cursor);
        cursor = cursors.items[cursors.count - 1];
    }
    *ret_more = cursor || room < 0;
    return names;
}

static const char *fault_of(const struct answer *answer)
{
    const cJSON *error = json_get(answer->message, "error");

    return json_string(error) ?: json_get_string(error, "message");
}

static void put_answer(cJSON *event, const struct web *web, const struct answer *answer)
{
    json_put_string(event, "method", answer->method);
    json_put_int(event, "status", answer->status);
    put_text(event, "error", web, answer->problem, LONGEST_TEXT);
    put_text(event, "challenge", web, answer->challenge, LONGEST_TEXT);
    put_text(event, "fault", web, fault_of(answer), LONGEST_NAME);
    if (jsonrpc_error_code(answer->message))
        json_put_int(event, "code", jsonrpc_error_code(answer->message));
    if (answer->elsewhere)
        json_put_bool(event, "elsewhere", true);
}

struct attempt attempt_run(struct caller *caller, const char *trial, unsigned steps,
                           const char *sent)
{
    static const char *const ways[WAY_COUNT] = { "legacy", "modern", "bare", "sse" };
    const struct contact *contact = caller->contact;
    const struct answer *answer = &caller->answer;
    struct attempt attempt = { 0 };
    cJSON *names = NULL;
    bool more = false;

    bool ready = caller->way != WAY_SSE || caller->stream || caller_open_stream(caller);
    if (ready && steps & STEP_GREET) {
        attempt.greeted = caller_greet(caller);
        ready = attempt.greeted || (steps & STEP_INSIST && !answer->problem);
    }
    if (ready && steps & STEP_LIST) {
        if (attempt.greeted)
            caller_confirm(caller);
        names = list_names(caller, steps & STEP_ALL_PAGES, &more);
    }
    attempt.listed = names != NULL;
    attempt.refused = !names && challenge_wants_credentials(answer->status, fault_of(answer));
    attempt.unanswered = answer->problem && !answer->elsewhere;

    cJSON *event = evidence_event(contact->log, "access", 0);
    json_put_string(event, "trial", trial);
    json_put_string(event, "way", ways[caller->way]);
    put_text(event, "sent", contact->web, sent, LONGEST_TEXT);
    put_answer(event, contact->web, answer);
    json_put_bool(event, "greeted", attempt.greeted);
    json_put_bool(event, "session", caller->session || (caller->stream && caller->url));
    if (caller->stream)
        attempt_put_message_url(event, contact->web, caller->url);
    if (names) {
        (void)json_put(event, "tools", names);
        json_put_bool(event, "more", more);
    }
    evidence_write(contact->log, event);
    return attempt;
}
