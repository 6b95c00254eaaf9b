#include "daemon/dashboard/form.h"

#include <wordexp.h>

#include "proto/base/alloc.h"

enum field_kind {
    FIELD_TEXT,
    FIELD_FLAG,
    FIELD_WORDS,    /* the option is given for each */
    FIELD_SETTINGS, /* likewise, and each is NAME=VALUE */
    FIELD_COMMAND,
};

/* The command is last, since all that follows "--" is the server's. */
static const struct field {
    const char *name, *option;
    enum field_kind kind;
} fields[] = {
    { "url", "--url", FIELD_TEXT },          { "listing", "--listing", FIELD_TEXT },
    { "dir", "--dir", FIELD_TEXT },          { "probe", "--probe", FIELD_TEXT },
    { "deep", "--deep", FIELD_FLAG },        { "allowHosts", "--allow-host", FIELD_WORDS },
    { "canaries", "--canary", FIELD_WORDS }, { "env", "--env", FIELD_SETTINGS },
    { "policy", "--policy", FIELD_TEXT },    { "failOn", "--fail-on", FIELD_TEXT },
    { "timeout", "--timeout", FIELD_TEXT },  { "command", "--", FIELD_COMMAND },
};

static int expand_words(const char *text, struct strlist *words, struct error *err)
{
    wordexp_t found = { 0 };
    int result = wordexp(text, &found, WRDE_NOCMD | WRDE_UNDEF);

    if (result != 0)
        return failure(err, EINVAL, "%s",
                       result == WRDE_BADVAL ? "it names a variable that is not set"
                       : result == WRDE_SYNTAX
                           ? "a quote or a bracket is not closed"
                           : "no shell runs it, so put any of | & ; < > ( ) { } "
                             "` in single quotes");
    for (size_t i = 0; i < found.we_wordc; i++)
        strlist_add(words, found.we_wordv[i]);
    wordfree(&found);
    return 0;
}

static int add_words(const struct field *field, const char *text, struct strlist *arguments,
                     struct error *err)
{
    scoped_strlist struct strlist words = { 0 };

    if (expand_words(text, &words, err) < 0)
        return pass_on(err);
    if (field->kind == FIELD_COMMAND) {
        strlist_add(arguments, field->option);
        strlist_extend(arguments, &words);
        return 0;
    }
    strlist_each(word, &words) {
        if (field->kind == FIELD_SETTINGS && !strchr(word, '='))
            return failure(err, EINVAL, "write NAME=VALUE; the dashboard forwards no real value");
        strlist_add_owned(arguments, xformat("%s=%s", field->option, word));
    }
    return 0;
}

static int add_field(const struct field *field, const cJSON *value, struct strlist *arguments,
                     struct error *err)
{
    const char *text = json_string(value);

    if (field->kind == FIELD_FLAG ? !cJSON_IsBool(value) : !text)
        return failure(err, EINVAL, "it is not %s",
                       field->kind == FIELD_FLAG ? "true or false" : "text");
    if (cJSON_IsTrue(value))
        strlist_add(arguments, field->option);
    if (!text || !*text)
        return 0;
    if (field->kind != FIELD_TEXT)
        return add_words(field, text, arguments, err);
    strlist_add_owned(arguments, xformat("%s=%s", field->option, text));
    return 0;
}

static bool is_field(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(fields); i++)
        if (str_eq(name, fields[i].name))
            return true;
    return false;
}

int form_to_arguments(const cJSON *form, struct strlist *arguments, struct error *err)
{
    if (!cJSON_IsObject(form))
        return failure(err, EINVAL, "the form is not a JSON object");
    json_each(member, form)
        if (!is_field(member->string))
            return failure(err, EINVAL, "the form has no field '%s'", member->string);
    for (size_t i = 0; i < ARRAY_LEN(fields); i++) {
        const cJSON *value = json_get(form, fields[i].name);
        if (value && add_field(&fields[i], value, arguments, err) < 0)
            return failure_in(err, "%s", fields[i].name);
    }
    return 0;
}
