#include "daemon/worker/next_try.h"

#include <ctype.h>

#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

#define OPTION "--[a-z][a-z0-9-]{1,40}+"

static char *first_match(struct pattern *pattern, struct slice text)
{
    struct slice match;
    size_t offset = 0;

    return pattern_next(pattern, text, &offset, &match)
               ? xstrndup((const char *)match.at, match.len)
               : NULL;
}

bool next_try_stdio(struct next_try *next, struct slice text)
{
    static struct pattern flag = { .source = "(?<![\\w-])--stdio(?![\\w-])" };
    static struct pattern option = {
        .source = "(?<![\\w-])(--(?:transport|mode|protocol)(?:-type)?|-t)(?![\\w-])"
                  "[^\\n]{0,60}?\\bstdio\\b"
    };
    static struct pattern variable = {
        .source = "\\b([A-Z_]{0,40}(?:TRANSPORT|MODE)[A-Z_]{0,10}+)\\b[^\\n]{0,60}?\\bstdio\\b"
    };
    static struct pattern word = { .source = "\"args\"[^\\]]{0,200}?\"(stdio)\"" };
    scoped_free char *found = first_match(&flag, text);

    if (found) {
        strlist_add(&next->arguments, found);
    } else if ((found = first_match(&option, text))) {
        strlist_add(&next->arguments, found);
        strlist_add(&next->arguments, "stdio");
    } else if ((found = first_match(&variable, text))) {
        strlist_add(&next->options, "--env");
        strlist_add_owned(&next->options, xformat("%s=stdio", found));
    } else if ((found = first_match(&word, text))) {
        strlist_add(&next->arguments, "stdio");
    }
    return found != NULL;
}

static void add_blank(struct next_try *next, const char *name)
{
    char *blank = xstrdup(name + strspn(name, "-"));

    for (char *at = blank; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)toupper((unsigned char)*at) : '_';
    strlist_add_owned(&next->arguments, blank);
}

bool next_try_argument(struct next_try *next, struct slice output)
{
    static struct pattern option = {
        .source = "(?i)(?|(?:required|missing|provide(?!r)|specify)[^\\n]{0,60}?(?<![\\w-])(" OPTION
                  ")|(?<![\\w-])(" OPTION ")[^\\n]{0,40}?(?:is required|must be))"
    };
    static struct pattern operand = {
        .source = "(?i)(?|(?:arguments are required:|missing (?:required )?argument:?) ['\"<]?"
                  "([a-z][\\w-]{0,40}+)|\\busage:[^\\n<\\[]{0,200}+<([a-z][\\w -]{0,40}+)>|"
                  "(?:provide|specify) an? ([a-z][a-z ]{0,40}?) as an? (?:command.line )?argument)"
    };
    scoped_free char *found = first_match(&option, output);

    if (found)
        strlist_add(&next->arguments, found);
    else
        found = first_match(&operand, output);
    if (found)
        add_blank(next, found);
    return found != NULL;
}

bool next_try_subcommand(struct next_try *next, struct slice output, const struct strlist *command)
{
    static struct pattern serving = {
        .source = "(?mi)^(?:available |sub)?commands:?\\n(?:[ \\t][^\\n]*+\\n){0,40}?"
                  "[ \\t]++(?:\\S++ )?(start|serve|server|stdio|run|mcp)(?![\\w:-])"
    };
    scoped_free char *found = first_match(&serving, output);

    if (!found || strlist_has(command, found))
        return false;
    strlist_add(&next->arguments, found);
    return true;
}

void next_try_variable(struct next_try *next, const char *name)
{
    strlist_add(&next->options, "--env");
    strlist_add_owned(&next->options, xformat("%s=VALUE", name));
}

void next_try_free(struct next_try *next)
{
    strlist_free(&next->options);
    strlist_free(&next->arguments);
}
