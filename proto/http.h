/* HTTP/1 requests, read piece by piece. Every byte taken stays in `framing` or the body until the
 * next request begins, so the caller can keep what turns out not to be HTTP. */
#pragma once

#include <http_parser.h>

#include "proto/base/buf.h"

struct http_header {
    struct buf name, value;
};

struct http_request {
    const char *method;
    struct buf target, body;
    struct http_header *headers; /* trailers too */
    size_t header_count;
    bool keep_alive, expects_continue;
};

/* The value of the first header of that name, in any case, or NULL. */
const char *http_header(const struct http_request *request, const char *name);

/* The host that the request names, without port or brackets, or NULL. The caller frees it. */
char *http_host(const struct http_request *request);

void http_request_free(struct http_request *request);

enum http_progress {
    HTTP_MORE,         /* all the input was taken */
    HTTP_HEADERS_READ, /* the headers have ended; read on */
    HTTP_COMPLETE,     /* the request is whole; call http_reader_next */
    HTTP_INVALID,
};

struct http_reader {
    struct http_request request;
    struct buf framing;    /* every byte taken that isn't body */
    bool chunk_extensions; /* `framing` holds data that `request` lacks */

    http_parser parser;
    enum http_progress progress;
    const uint8_t *unsorted;
    bool in_value, in_chunk_header;
};

/* Readies a reader that is zeroed, or has been used, for a request. */
void http_reader_next(struct http_reader *reader);
enum http_progress http_read(struct http_reader *reader, struct slice *in);
void http_reader_free(struct http_reader *reader);
