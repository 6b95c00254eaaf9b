/* What the audit learnt in order to start the server, and what to try if it still didn't. */
#include "policy/sections/sections.h"

#include "policy/quote.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

static void put_quoted(cJSON *item, const struct model *model, const cJSON *event, const char *key)
{
    const char *text = json_get_string(event, key);
    scoped_free char *quoted = text ? quote_name(model, text) : NULL;

    json_put_string(item, key, quoted);
}

void section_learnt(cJSON *array, const struct model *model)
{
    scoped_strmap struct strmap latest = { 0 };

    evidence_each(record, model->evidence, "learnt")
        strmap_entry(&latest, json_get_string(record->fields, "name") ?: "")->value =
            record->fields;
    strmap_each(entry, &latest) {
        if (json_get_bool(entry->value, "withdrawn"))
            continue;
        cJSON *item = json_put_object(array, NULL);
        put_quoted(item, model, entry->value, "name");
        put_quoted(item, model, entry->value, "source");
        put_quoted(item, model, entry->value, "value");
    }
}

static void add_shell_words(struct buf *out, const struct model *model, const cJSON *words)
{
    static struct pattern plain = { .source = "^[\\w@%+:,./-][\\w@%+=:,./-]*+\\z" };

    json_each(item, words) {
        scoped_free char *word = quote_whole(model, json_string(item) ?: "");
        const char *quote = pattern_matches(&plain, slice_str(word)) ? "" : "'";
        buf_printf(out, " %s", quote);
        for (const char *at = word; *at; at++)
            if (*at == '\'')
                buf_add_str(out, "'\\''");
            else
                buf_add_char(out, *at);
        buf_add_str(out, quote);
    }
}

char *section_next_command(const struct model *model, int launch)
{
    const struct evidence_record *record = evidence_next(model->evidence, NULL, "suggestion");
    struct buf command = { 0 };

    if (!record || record->launch != launch)
        return NULL;
    buf_add_str(&command, "mcpassay audit");
    add_shell_words(&command, model, json_get_array(record->fields, "options"));
    buf_add_str(&command, " --");
    add_shell_words(&command, model, json_get_array(model->audit, "command"));
    add_shell_words(&command, model, json_get_array(record->fields, "arguments"));
    return buf_take(&command);
}
