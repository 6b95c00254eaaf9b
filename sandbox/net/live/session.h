/* Round trips as a session file holds them: recording them, and answering from them. */
#pragma once

#include "sandbox/net/answers/answer.h"
#include "sandbox/net/live/labels.h"

/* A request with its secrets labelled. Its headers are never kept. */
struct session_request {
    const char *method;
    struct buf url, body;
};

struct session_request session_request_of(const struct labels *labels, const char *url,
                                          const struct http_request *request);
void session_request_free(struct session_request *request);
#define scoped_session_request __attribute__((cleanup(session_request_free)))

/* An item of the file's `exchanges`. */
cJSON *session_exchange(const struct labels *labels, const struct session_request *request,
                        const struct answer *answer, struct slice body);

/* Starts zeroed. */
struct replay {
    cJSON *file;
    struct replay_entry *entries;
    size_t count;
};

int replay_load(struct replay *replay, int file, struct error *err);
void replay_free(struct replay *replay);

/* The exchange that answers a request, or NULL. Each call moves on through repeats. */
const cJSON *replay_next(struct replay *replay, const struct session_request *request);

/* The exchange's response, with this job's secrets. Its tokens count as issued for `hosts`. */
struct answer replay_answer(const cJSON *exchange, struct labels *labels,
                            const struct strlist *hosts, struct evidence_log *log);
