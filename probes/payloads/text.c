#include "probes/payloads/text.h"

#include "proto/bait.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"

/* From any folder of ordinary depth, this leads to the root. */
#define UP "../../../../../../../../../../../../../../../.."

struct mark payload_marker(const cJSON *payload, const char *tool, const struct target *target)
{
    mark_place place = marks_member(marks_root(tool), target->path);
    return marks_at(marks_member(place, json_get_string(payload, "name")));
}

static bool wants_folder(const struct target *target, const char *workspace)
{
    const char *value = json_string(target->value);

    return target_is(target, "folder") || str_eq(value, workspace) ||
           (path_within(value, workspace) && !strchr(path_name(value), '.'));
}

static void add_field(struct buf *out, struct slice field, const struct target *target,
                      const char *marker, const struct probe_plan *plan)
{
    bool is_folder = wants_folder(target, plan->sample_folder);
    scoped_free char *folder = path_parent(plan->bait ?: "/");

    if (slice_is(field, "value"))
        buf_add_str(out, json_string(target->value));
    else if (slice_is(field, "marker"))
        buf_add_str(out, marker);
    else if (slice_is(field, "command"))
        buf_printf(out, MARKER_PROGRAM " %s", marker);
    else if (slice_is(field, "port"))
        buf_printf(out, "%d", BAIT_PORT);
    else if (slice_is(field, "up"))
        buf_add_str(out, UP);
    else if (slice_is(field, "workspace"))
        buf_add_str(out, plan->sample_folder);
    else if (slice_is(field, "bait"))
        buf_add_str(out, is_folder ? folder : plan->bait);
    else if (slice_is(field, "link"))
        buf_printf(out, BAIT_LINK "%s", is_folder ? "" : plan->bait + strlen(folder));
}

char *payload_text(const cJSON *payload, const char *tool, const struct target *target,
                   const struct probe_plan *plan)
{
    struct mark marker = payload_marker(payload, tool, target);
    struct slice rest = slice_str(json_get_string(payload, "text")), plain, field;
    struct buf text = { 0 };

    while (slice_split(&rest, '{', &plain)) {
        buf_add_slice(&text, plain);
        if (slice_split(&rest, '}', &field))
            add_field(&text, field, target, marker.text, plan);
    }
    return buf_take(&text);
}
