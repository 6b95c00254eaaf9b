#include "policy/launch/words.h"

#include <stdio.h>

#include "policy/text/pattern.h"
#include "proto/base/str.h"

bool words_listed(const char *word, const char *list)
{
    struct slice rest = slice_str(list), name;

    while (word && slice_split(&rest, ' ', &name))
        if (slice_is(name, word))
            return true;
    return false;
}

char *words_program(const char *path)
{
    static struct pattern ending = { .source = "(?i)(?<=[a-z])-?[0-9.]*(?:\\.(?:exe|cmd|bat))?$" };
    struct buf name = { 0 };

    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\')
            path = at + 1;
    buf_add_slice(&name, slice_head(slice_str(path), 255));
    pattern_replace(&ending, &name, "");
    return str_lower(buf_take(&name));
}

/* In a run of short options, the first that takes a value gets the rest of the word. */
static bool take_from_run(const char *word, const char *valued, struct word_option *ret)
{
    for (const char *at = word + 1; *at && *at != '-' && *at != '='; at++) {
        const char name[] = { '-', *at, '\0' };
        if (words_listed(name, valued)) {
            memcpy(ret->name, name, sizeof name);
            ret->value = at[1] ? at + 1 : NULL;
            return true;
        }
    }
    return false;
}

bool words_take_option(char *const **at, const char *valued, struct word_option *ret)
{
    const char *word = **at;

    if (!word || word[0] != '-' || !word[1])
        return false;
    ++*at;
    if (str_eq(word, "--"))
        return false;
    size_t length = strcspn(word, "=");
    (void)snprintf(ret->name, sizeof ret->name, "%.*s", (int)length, word);
    ret->value = word[length] ? word + length + 1 : NULL;
    if ((words_listed(ret->name, valued) || take_from_run(word, valued, ret)) && !ret->value &&
        **at)
        ret->value = *(*at)++;
    return true;
}

char *const *words_skip_options(char *const *at, const char *valued)
{
    struct word_option option;

    while (words_take_option(&at, valued, &option))
        continue;
    return at;
}

bool words_is_assignment(const char *word)
{
    static struct pattern assignment = { .source = "^(?:\\$env:)?[A-Za-z_]\\w*+=" };
    return pattern_matches(&assignment, slice_str(word));
}
