/* Reading a response, and waiting for a whole one. */
#include <stdlib.h>
#include <strings.h>

#include "probes/http/state.h"

const char *web_header(const struct web_response *response, const char *name)
{
    strlist_each(header, &response->headers)
        if (str_starts(header, name) && header[strlen(name)] == ':')
            return header + strlen(name) + strlen(": ");
    return NULL;
}

bool web_has_type(const struct web_response *response, const char *media_type)
{
    const char *type = web_header(response, "content-type");

    return type && strcspn(type, "; \t") == strlen(media_type) &&
           strncasecmp(type, media_type, strlen(media_type)) == 0;
}

void web_response_free(struct web_response *response)
{
    strlist_free(&response->headers);
    buf_free(&response->body);
    free(response->url);
    free(response->problem);
    *response = (struct web_response){ 0 };
}

bool web_fetch(struct web *web, const struct web_request *request, struct web_response *ret)
{
    struct web_call *call = web_start(web, request, NULL, NULL);
    struct web_response *response = &call->response;

    for (size_t seen = 0; !response->done;) {
        (void)event_base_loop(web->setup.loop, EVLOOP_ONCE);
        if (request->enough && response->body.len > seen && !response->fault)
            response->done |= request->enough(request->context, buf_slice(&response->body));
        seen = response->body.len;
    }
    web_response_free(ret);
    *ret = *response;
    *response = (struct web_response){ 0 };
    web_end(call);
    return !ret->fault;
}
