#include "proto/base/str.h"

#include <string.h>

#include "proto/base/alloc.h"
#include "proto/base/buf.h"

bool str_eq(const char *a, const char *b)
{
    return a && b && a[0] == b[0] && strcmp(a, b) == 0;
}

bool str_starts(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool str_ends(const char *text, const char *suffix)
{
    return text && slice_is(slice_tail(slice_str(text), strlen(suffix)), suffix);
}

bool str_in_list(const char *text, const char *const *list)
{
    for (; list && *list; list++)
        if (str_eq(text, *list))
            return true;
    return false;
}

char *str_lower(char *text)
{
    for (char *c = text; *c; c++)
        if (*c >= 'A' && *c <= 'Z')
            *c += 'a' - 'A';
    return text;
}

void strlist_add_owned(struct strlist *list, char *text)
{
    if ((list->count & (list->count - 1)) == 0)
        list->items = xrealloc(list->items, 2 * list->count + 2, sizeof(char *));
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void strlist_add(struct strlist *list, const char *text)
{
    strlist_add_owned(list, xstrdup(text));
}

void strlist_add_once(struct strlist *list, const char *text)
{
    if (!strlist_has(list, text))
        strlist_add(list, text);
}

void strlist_extend(struct strlist *list, const struct strlist *more)
{
    strlist_each(text, more)
        strlist_add(list, text);
}

bool strlist_has(const struct strlist *list, const char *text)
{
    return str_in_list(text, (const char *const *)list->items);
}

static int compare_items(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strlist_sort(struct strlist *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof(char *), compare_items);
}

char *strlist_join(const struct strlist *list, const char *separator)
{
    struct buf joined = { 0 };
    for (size_t i = 0; i < list->count; i++) {
        buf_add_str(&joined, i ? separator : "");
        buf_add_str(&joined, list->items[i]);
    }
    return buf_take(&joined);
}

void strlist_free(struct strlist *list)
{
    strlist_each(text, list)
        free(text);
    free(list->items);
    *list = (struct strlist){ 0 };
}
