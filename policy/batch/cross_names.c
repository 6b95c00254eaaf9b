#include "policy/batch/cross.h"

#include "policy/text/lookalike.h"
#include "proto/base/alloc.h"
#include "proto/base/strmap.h"

/* The servers with a tool of one outline. Two are enough to find each of them another. */
struct holders {
    struct holder {
        const struct member *member;
        const char *tool;
    } first, second;
    const struct member *latest;
    size_t count;
};

static void note_holder(struct strmap *by_outline, const struct member *member, const char *tool)
{
    scoped_free char *outline = lookalike_outline(tool);
    struct strmap_entry *entry = strmap_entry(by_outline, outline);
    struct holders *holders = entry->value ?: (entry->value = xcalloc(1, sizeof *holders));

    if (holders->latest == member)
        return;
    holders->latest = member;
    if (holders->count++ < 2)
        *(holders->count == 1 ? &holders->first : &holders->second) =
            (struct holder){ member, tool };
}

static void check_tool(const struct strmap *by_outline, struct member *member, const char *tool)
{
    scoped_free char *outline = lookalike_outline(tool);
    const struct holders *holders = strmap_get(by_outline, outline);

    if (holders->count < 2)
        return;
    struct holder other = holders->first.member == member ? holders->second : holders->first;
    scoped_free char *location = xformat("tool '%s', name", tool);
    scoped_buf struct buf seen = { 0 };

    if (str_eq(other.tool, tool))
        buf_printf(&seen, "server '%s' has a tool of the same name", other.member->name);
    else
        buf_printf(&seen, "the name looks like that of tool '%s' of server '%s'", other.tool,
                   other.member->name);
    if (holders->count > 2)
        buf_printf(&seen, "; so it is with %zu more", holders->count - 2);
    member_add_finding(member, &(struct batch_finding){
                                   RULE_DESC_LOOKALIKE, SEVERITY_LOW, tool, other.member->name,
                                   location, buf_str(&seen), .subject = buf_str(&seen) });
}

void cross_check_names(struct member *members, size_t count)
{
    struct strmap by_outline = { 0 };

    for (size_t i = 0; i < count; i++)
        json_each(tool, json_get_array(members[i].report, "tools"))
            if (json_get_string(tool, "name"))
                note_holder(&by_outline, &members[i], json_get_string(tool, "name"));
    for (size_t i = 0; i < count; i++)
        json_each(tool, json_get_array(members[i].report, "tools"))
            if (json_get_string(tool, "name"))
                check_tool(&by_outline, &members[i], json_get_string(tool, "name"));
    strmap_free_values(&by_outline, free);
}
