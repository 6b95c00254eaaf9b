#include "probes/payloads/footprint.h"

#include "proto/base/alloc.h"

static struct footprint *named(struct footprints *footprints, const char *name)
{
    struct strmap_entry *entry = strmap_entry(&footprints->by_name, name ?: "");
    if (!entry->value)
        entry->value = xcalloc(1, sizeof(struct footprint));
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

static void read_event(struct footprints *footprints, struct slice line)
{
    struct slice type, field;

    if (!json_source(line, "call", &field) || !json_source(line, "type", &type))
        return;
    if (slice_is(type, "\"call\"") && json_source(line, "name", &field)) {
        scoped_json cJSON *name = NULL;
        struct error ignored;
        (void)json_parse(field, NULL, &name, &ignored);
        footprints->calling = named(footprints, json_string(name));
    } else if (footprints->calling) {
        footprints->calling->programs |= slice_is(type, "\"exec\"");
        footprints->calling->files |=
            (slice_is(type, "\"open\"") || slice_is(type, "\"change\"")) &&
            json_source(line, "path", &field) && !is_system_file(field);
        footprints->calling->decoys += slice_is(type, "\"witness\"");
    }
}

struct footprint footprint_of(struct footprints *footprints, const struct evidence_log *log,
                              const char *tool)
{
    struct slice rest = buf_slice(&log->text), line;

    if (slice_skip(&rest, footprints->read))
        while (slice_split(&rest, '\n', &line))
            read_event(footprints, line);
    footprints->read = log->text.len;
    return *named(footprints, tool);
}

void footprints_free(struct footprints *footprints)
{
    strmap_free_values(&footprints->by_name, free);
}
