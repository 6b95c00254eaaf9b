#include "proto/domain.h"

#include "proto/base/slice.h"

bool domain_holds(const char *domain, const char *host)
{
    struct slice name = slice_str(host);
    size_t len = slice_str(domain).len;

    if (slice_is(slice_tail(name, 1), "."))
        name.len--;
    return len > 0 && slice_is(slice_tail(name, len), domain) &&
           (name.len == len || name.at[name.len - len - 1] == '.');
}
