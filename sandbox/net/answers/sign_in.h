/* Tells a request for a token from an ordinary one. A wrong yes puts tokens in an answer that an
 * honest tool may pass on, so a path that could mean something else needs a credential beside it.
 */
#pragma once

#include "proto/http.h"

enum sign_in {
    SIGN_IN_NONE,
    SIGN_IN_TOKEN,
    SIGN_IN_INSTALLATION, /* an app's token for one installation, which is "created" */
    SIGN_IN_DEVICE,       /* the first step of the device flow, which yields no token yet */
};

enum sign_in sign_in_kind(const struct http_request *request);
