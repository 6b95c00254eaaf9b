#include "daemon/worker/commands.h"

#include <ctype.h>

#include "proto/base/alloc.h"
#include "proto/base/buf.h"
#include "proto/base/path.h"

#define MAX_DEPTH 8
#define BLANKS " \t\r"
#define SEPARATORS ";&|()`\n"

typedef char *visitor(char *const *words);

static char *search(char *const *words, visitor *visit, int depth);

static char *take_word(const char **at)
{
    struct buf word = { 0 };

    for (char quote = 0; **at && (quote || !strchr(BLANKS SEPARATORS, **at)); ++*at) {
        if (**at == '\\' && quote != '\'' && (*at)[1])
            buf_add_char(&word, *++*at);
        else if (quote ? **at == quote : **at == '"' || **at == '\'')
            quote = (char)(quote ? 0 : **at);
        else
            buf_add_char(&word, **at);
    }
    return buf_take(&word);
}

static char *search_code(const char *code, visitor *visit, int depth)
{
    char *found = NULL;

    while (!found && *(code += strspn(code, BLANKS SEPARATORS))) {
        scoped_strlist struct strlist words = { 0 };
        for (; !strchr(SEPARATORS "#", *code); code += strspn(code, BLANKS))
            strlist_add_owned(&words, take_word(&code));
        if (*code == '#')
            code += strcspn(code, "\n");
        found = words.count > 0 ? search(words.items, visit, depth + 1) : NULL;
    }
    return found;
}

static bool is_assignment(const char *word)
{
    return word[0] != '-' && word[strcspn(word, "=/")] == '=';
}

static bool is_wrapper(const char *name)
{
    return str_in(name, "env", "exec", "nohup", "nice", "ionice", "timeout", "stdbuf", "setsid",
                  "time", "command", "busybox", "tini", "dumb-init", "then", "else", "do", "{");
}

static char *search(char *const *words, visitor *visit, int depth)
{
    if (depth > MAX_DEPTH)
        return NULL;
    /* A number after a wrapper is its delay or priority. */
    for (bool wrapped = false; *words; words++) {
        if (str_eq(words[0], "command") && str_in(words[1], "-v", "-V"))
            return NULL;
        if (wrapped && str_in(*words, "-S", "--split-string") && words[1])
            return search_code(words[1], visit, depth);
        if (wrapped && str_in(*words, "-u", "--unset", "-C", "--chdir", "-s", "--signal") &&
            words[1])
            words++;
        else if (is_wrapper(path_name(*words)))
            wrapped = true;
        else if (!is_assignment(*words) &&
                 !(wrapped && (**words == '-' || isdigit((unsigned char)**words))))
            break;
    }
    if (!*words)
        return NULL;
    if (!str_in(path_name(*words), "sh", "bash", "dash", "zsh", "ksh", "ash", "fish"))
        return visit(words);
    while (*++words && (**words == '-' || str_eq(words[-1], "-o")))
        if (words[0][0] == '-' && words[0][1] != '-' && strchr(*words, 'c') && words[1])
            return search_code(words[1], visit, depth);
    return NULL;
}

char *commands_search(char *const *words, visitor *visit)
{
    return words ? search(words, visit, 0) : NULL;
}
