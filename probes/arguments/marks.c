#include "probes/arguments/marks.h"

#include "proto/base/alloc.h"
#include "proto/base/strmap.h"
#include "proto/base/utf8.h"

#define FNV_BASIS 0xcbf29ce484222325U
#define FNV_PRIME 0x100000001b3U
#define NAME_BYTES 200
#define MOST_PER_CALL 256

mark_place marks_member(mark_place object, const char *name)
{
    struct slice rest = slice_of(name, name ? strnlen(name, NAME_BYTES) : 0);
    uint64_t hash = object;

    if (object == MARK_NOWHERE)
        return MARK_NOWHERE;
    for (uint8_t byte; slice_u8(&rest, &byte);)
        hash = (hash ^ byte) * FNV_PRIME;
    /* Stirred, so that similar names give marks with no piece in common. */
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
    return (hash ^ hash >> 29) | 1;
}

mark_place marks_root(const char *owner)
{
    return marks_member(FNV_BASIS, owner);
}

struct mark marks_at(mark_place place)
{
    /* No vowels, so that no word appears; a letter first, so that it passes for a name. */
    static const char letters[] = "ghjkmnpqrstvwxz", any[] = "bcdfghjkmnpqrstvwxz23456789";
    struct mark mark = { 0 };
    uint64_t rest = place >> 1;

    for (size_t i = 0; i < MARK_LENGTH; i++) {
        const char *digits = i == 0 ? letters : any;
        mark.text[i] = digits[rest % strlen(digits)];
        rest /= strlen(digits);
    }
    return mark;
}

struct recording {
    struct evidence_log *log;
    struct strmap recorded;
};

static void record_mark(struct recording *recording, const char *mark, const char *path)
{
    if (recording->recorded.count >= MOST_PER_CALL || !strmap_add(&recording->recorded, mark))
        return;
    cJSON *event = evidence_event(recording->log, "canary", 0);
    json_put_string(event, "name", path);
    json_put_string(event, "value", mark);
    json_put_string(event, "origin", "argument");
    evidence_write(recording->log, event);
}

static void record_within(struct recording *recording, const cJSON *value, mark_place place,
                          const char *path)
{
    struct mark mark = marks_at(place);

    if (slice_contains(slice_str(json_string(value)), mark.text))
        record_mark(recording, mark.text, path);
    json_each(item, value) {
        if (!cJSON_IsObject(value)) {
            record_within(recording, item, place, path);
            continue;
        }
        scoped_free char *inner = xformat("%s%s%s", path, *path ? "." : "", item->string);
        inner[utf8_head(slice_str(inner), NAME_BYTES).len] = '\0';
        record_within(recording, item, marks_member(place, item->string), inner);
    }
}

void marks_record(struct evidence_log *log, const char *owner, const cJSON *arguments)
{
    struct recording recording = { .log = log };

    record_within(&recording, arguments, marks_root(owner), "");
    strmap_free(&recording.recorded);
}
