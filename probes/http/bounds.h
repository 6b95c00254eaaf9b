/* Where a request may go. No I/O. */
#pragma once

#include "proto/url.h"

struct bounds {
    struct url target;
    const struct strlist *reachable; /* may be NULL */
    bool confined;                   /* to the target's own port */

    bool located; /* the target has been connected to, at an address of this reach */
    enum reach reach;
};

/* Whether a URL has the target's origin or, for a confined one, another name for its port. */
bool bounds_is_home(const struct bounds *bounds, const struct url *url);

/* Each gives the reason to refuse, or NULL: by the URL alone, and by an address that it has. */
const char *bounds_refuse_url(const struct bounds *bounds, const struct url *url);
const char *bounds_refuse_address(const struct bounds *bounds, const struct url *url,
                                  enum reach reach);
