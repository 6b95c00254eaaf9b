#include "daemon/cli/plan/route.h"

#include <fcntl.h>

#include "daemon/cli/plan/text.h"
#include "proto/base/alloc.h"
#include "proto/base/fd.h"

#define MAX_CERTIFICATE_BYTES (768 * KIB)

const char *first_variable_of(const char *const *names)
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value)
            return value;
    }
    return NULL;
}

void route_set_proxy(struct job_upstream *upstream, const char *registry, const char *proxy,
                     const char *exceptions)
{
    if (!proxy && !str_starts(registry, "http:"))
        proxy = first_variable("https_proxy", "HTTPS_PROXY");
    if (!proxy)
        proxy = first_variable("http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY");
    if (!proxy || str_eq(proxy, "false"))
        return;
    upstream->proxy = xstrdup(proxy);
    scoped_strlist struct strlist hosts = { 0 };
    split_words(exceptions ? exceptions : first_variable("no_proxy", "NO_PROXY"), ", \n", &hosts);
    upstream->no_proxy = hosts.count > 0 ? strlist_join(&hosts, ",") : NULL;
}

int route_trust(struct job_upstream *upstream, const char *path, struct error *err)
{
    scoped_buf struct buf pem = { 0 };

    buf_add_str(&pem, upstream->ca_pem ?: "");
    if (file_read(AT_FDCWD, path, MAX_CERTIFICATE_BYTES, &pem, err) < 0)
        return pass_on(err);
    buf_add_char(&pem, '\n');
    free(upstream->ca_pem);
    upstream->ca_pem = buf_take(&pem);
    return 0;
}
