#include "probes/http/bounds.h"

bool bounds_is_home(const struct bounds *bounds, const struct url *url)
{
    const struct url *target = &bounds->target;

    return url_same_origin(target, url) ||
           (bounds->confined && url_reach(url) == REACH_LOOPBACK && url->port == target->port &&
            str_eq(url->scheme, target->scheme));
}

static bool is_reachable(const struct bounds *bounds, const struct url *url)
{
    if (!bounds->reachable || bounds->reachable->count == 0)
        return true;
    strlist_each(host, bounds->reachable)
        if (url_is_under(url, host))
            return true;
    return false;
}

const char *bounds_refuse_url(const struct bounds *bounds, const struct url *url)
{
    if (bounds->confined)
        return bounds_is_home(bounds, url) ? NULL : "it is not the launched server's own port";
    if (!is_reachable(bounds, url))
        return "the daemon's operator doesn't allow this host";
    return bounds_refuse_address(bounds, url, url_reach(url));
}

/* The target is held to its first address too, or its name could be turned on a nearer one. */
const char *bounds_refuse_address(const struct bounds *bounds, const struct url *url,
                                  enum reach reach)
{
    bool home = bounds_is_home(bounds, url);

    if (home && (!bounds->located || bounds->confined))
        return NULL;
    if (reach > bounds->reach || (reach == REACH_LINK && !home))
        return "its address is more private than the target's";
    return NULL;
}
