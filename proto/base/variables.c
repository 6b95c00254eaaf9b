#include "proto/base/variables.h"

#include <string.h>

char **environment_find(const struct strlist *env, const char *name)
{
    size_t len = strcspn(name, "=");
    for (size_t i = 0; i < env->count; i++)
        if (strncmp(env->items[i], name, len) == 0 && env->items[i][len] == '=')
            return &env->items[i];
    return NULL;
}

const char *environment_get(const struct strlist *env, const char *name)
{
    char **found = environment_find(env, name);
    return found ? strchr(*found, '=') + 1 : NULL;
}
