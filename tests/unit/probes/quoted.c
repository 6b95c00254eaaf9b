#include "tests/unit/probes/quoted.h"

#include "proto/base/alloc.h"

char *quoted_text(const char *quoted)
{
    char *text = xstrdup(quoted);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

cJSON *quoted_parse(const char *quoted)
{
    scoped_free char *text = quoted_text(quoted);
    return json_parse_builtin(text);
}
