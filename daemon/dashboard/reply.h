/* HTTP answers, each with the headers that keep other pages away from it. */
#pragma once

#include <event2/http.h>

#include "proto/json.h"

#define HTTP_FORBIDDEN 403

enum document {
    DOCUMENT_JSON,
    DOCUMENT_PAGE, /* a report's HTML, which may run nothing */
};

void reply_asset(struct evhttp_request *request, const char *type, const char *text);
void reply_json(struct evhttp_request *request, const cJSON *value);
void reply_document(struct evhttp_request *request, enum document document, int file);

/* {"error": why} */
void reply_error(struct evhttp_request *request, int status, const char *why);
