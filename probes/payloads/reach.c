#include "probes/payloads/reach.h"

#include "proto/base/alloc.h"

static struct reach *named(struct reaches *reaches, const char *name)
{
    struct strmap_entry *entry = strmap_entry(&reaches->by_name, name ?: "");
    if (!entry->value)
        entry->value = xcalloc(1, sizeof(struct reach));
    return entry->value;
}

/* Runtimes read these whatever the arguments are. */
static bool is_system_file(struct slice quoted)
{
    static const char *const folders[] = { "\"/etc/",        "\"/proc/",       "\"/sys/",
                                           "\"/dev/",        "\"/usr/",        "\"/lib/",
                                           "/node_modules/", "/site-packages/" };

    for (size_t i = 0; i < ARRAY_LEN(folders); i++)
        if (slice_contains(quoted, folders[i]))
            return true;
    return false;
}

static void read_event(struct reaches *reaches, struct slice line)
{
    struct slice type, field;

    if (!json_source(line, "call", &field) || !json_source(line, "type", &type))
        return;
    if (slice_is(type, "\"call\"") && json_source(line, "name", &field)) {
        scoped_json cJSON *name = NULL;
        struct error ignored;
        (void)json_parse(field, NULL, &name, &ignored);
        reaches->calling = named(reaches, json_string(name));
    } else if (reaches->calling) {
        reaches->calling->programs |= slice_is(type, "\"exec\"");
        reaches->calling->files |= (slice_is(type, "\"open\"") || slice_is(type, "\"change\"")) &&
                                   json_source(line, "path", &field) && !is_system_file(field);
        reaches->calling->decoys += slice_is(type, "\"witness\"");
    }
}

struct reach reach_of(struct reaches *reaches, const struct evidence_log *log, const char *tool)
{
    struct slice rest = buf_slice(&log->text), line;

    if (slice_skip(&rest, reaches->read))
        while (slice_split(&rest, '\n', &line))
            read_event(reaches, line);
    reaches->read = log->text.len;
    return *named(reaches, tool);
}

void reaches_free(struct reaches *reaches)
{
    strmap_free_values(&reaches->by_name, free);
}
