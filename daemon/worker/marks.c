#include "daemon/worker/marks.h"

#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/variables.h"

struct marks {
    const struct strlist *canaries, *env;
};

static const char *canary_for(struct slice mark, const void *context)
{
    const struct marks *marks = context;
    scoped_free char *name = xstrndup((const char *)mark.at + 2, mark.len - 3);

    return strlist_has(marks->canaries, name) ? environment_get(marks->env, name) : NULL;
}

void marks_fill(const struct strlist *texts, const struct strlist *canaries,
                const struct strlist *env, struct strlist *out)
{
    static struct pattern mark = { .source = "\\$\\{[\\w.-]{1,255}+\\}" };

    strlist_each(text, texts) {
        struct buf filled = { 0 };
        buf_add_str(&filled, text);
        if (strstr(text, "${"))
            pattern_rewrite(&mark, &filled, canary_for, &(struct marks){ canaries, env });
        strlist_add_owned(out, buf_take(&filled));
    }
}
