#include "daemon/cli/options/table.h"

APPLY(set_true)
{
    *MEMBER_OF(bool) = true;
    return 0;
}

APPLY(set_false)
{
    *MEMBER_OF(bool) = false;
    return 0;
}

APPLY(set_text)
{
    if (!*value || *MEMBER_OF(const char *))
        return failure(err, EINVAL, *value ? "given twice" : "the value is empty");
    *MEMBER_OF(const char *) = value;
    return 0;
}

APPLY(add_text)
{
    strlist_add(MEMBER_OF(struct strlist), value);
    return 0;
}

APPLY(add_name)
{
    if (!*value)
        return failure(err, EINVAL, "the value is empty");
    strlist_add_once(MEMBER_OF(struct strlist), value);
    return 0;
}
