#include "policy/rules/contact.h"

#include "policy/quote.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

/* A query's values vary from run to run, and are often secret. */
static char *describe_request(const struct model *model, const cJSON *request, const char *place)
{
    static struct pattern query_value = { .source = "[?&][^=&]{0,200}+=([^&]++)" };
    scoped_buf struct buf raw = { 0 }, target = { 0 };

    (void)json_bytes(json_get(request, "target"), &raw);
    scoped_free char *method = quote_name(model, json_get_string(request, "method"));
    scoped_free char *quoted = quote_text(model, buf_slice(&raw));
    buf_add_str(&target, quoted);
    pattern_replace(&query_value, &target, "…");
    return xformat("request to %s: %s %s", place, method, buf_str(&target));
}

char *contact_describe(const struct model *model, const struct contact *contact, const char *host)
{
    const char *type = contact->record->type;
    scoped_free char *place = contact->port == NO_PORT ? xstrdup(host)
                              : strchr(host, ':')      ? xformat("[%s]:%d", host, contact->port)
                                                       : xformat("%s:%d", host, contact->port);

    if (str_eq(type, "request"))
        return describe_request(model, contact->record->fields, place);
    if (str_eq(type, "dns"))
        return xformat(contact->port == NO_PORT ? "lookup of %s" : "DNS query to %s", place);
    return xformat(contact->writes ? "data sent to %s" : "connection to %s", place);
}
