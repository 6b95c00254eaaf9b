/* Comparisons of strings that may be NULL, and a list of owned strings. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool str_eq(const char *a, const char *b);
bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);

/* Whether the text is one of the strings that follow. */
#define str_in(text, ...) str_in_list((text), (const char *const[]){ __VA_ARGS__, NULL })
bool str_in_list(const char *text, const char *const *list);

/* Lowers ASCII letters in place. */
char *str_lower(char *text);

/* Starts zeroed. A NULL follows the last item, so `items` can serve as an argv. */
struct strlist {
    char **items;
    size_t count;
};

void strlist_add(struct strlist *list, const char *text);
void strlist_add_owned(struct strlist *list, char *text);
void strlist_add_once(struct strlist *list, const char *text);
void strlist_extend(struct strlist *list, const struct strlist *more);
bool strlist_has(const struct strlist *list, const char *text);
void strlist_sort(struct strlist *list);
char *strlist_join(const struct strlist *list, const char *separator);
void strlist_free(struct strlist *list);
#define scoped_strlist __attribute__((cleanup(strlist_free)))

#define strlist_each(name, list)                                                                   \
    for (char **name##_at = (list)->items, *(name); name##_at && ((name) = *name##_at); name##_at++)
