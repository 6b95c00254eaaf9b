/* An answer on its way out over one HTTP/2 stream. */
#pragma once

#include <nghttp2/nghttp2.h>

#include "sandbox/net/answers/answer.h"

/* Takes the answer's body over. The result must last until the stream has closed. */
struct h2_reply *h2_reply_submit(nghttp2_session *session, int32_t stream, struct answer *answer,
                                 bool with_body);
void h2_reply_continue(nghttp2_session *session, int32_t stream);

/* Takes NULL. */
void h2_reply_free(struct h2_reply *reply);
