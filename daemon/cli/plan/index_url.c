#include "daemon/cli/plan/index_url.h"

#include "daemon/cli/plan/files.h"
#include "daemon/cli/plan/text.h"

static char *basic(const char *pair)
{
    scoped_free char *whole = xformat("%s%s", pair, strchr(pair, ':') ? "" : ":");
    return basic_authorization(slice_str(whole));
}

static char *from_netrc(const char *home, const char *authority)
{
    scoped_free char *host = xstrndup(authority, strcspn(authority, ":"));
    scoped_strlist struct strlist words = { 0 };
    scoped_buf struct buf text = { 0 };
    const char *machine = NULL, *login = "", *password = NULL;

    if (getenv("NETRC"))
        (void)read_start(getenv("NETRC"), NULL, MIB, &text);
    else if (home)
        (void)read_start(home, ".netrc", MIB, &text);
    split_words(buf_str(&text), " \t\r\n", &words);
    for (size_t i = 0; i + 1 < words.count; i++) {
        const char *word = words.items[i];
        if (str_in(word, "machine", "default"))
            machine = str_eq(word, "machine") && !password ? words.items[++i] : NULL;
        else if (str_in(machine, host, authority) && str_in(word, "login", "password"))
            *(str_eq(word, "login") ? &login : &password) = words.items[++i];
    }
    scoped_free char *pair = password ? xformat("%s:%s", login, password) : NULL;
    return pair ? basic(pair) : NULL;
}

bool index_url_parse(const char *text, const char *home, struct index_url *ret)
{
    if (!str_starts(text, "https://") && !str_starts(text, "http://"))
        return false;
    const char *start = strstr(text, "//") + 2, *path = start + strcspn(start, "/?#");
    const char *at = memrchr(start, '@', (size_t)(path - start)), *host = at ? at + 1 : start;
    scoped_free char *authority = xstrndup(host, (size_t)(path - host));
    scoped_free char *pair = at ? percent_decoded(slice_of(start, (size_t)(at - start))) : NULL;

    *ret = (struct index_url){ xformat("%.*s%s", (int)(start - text), text, authority),
                               pair ? basic(pair) : from_netrc(home, authority), path };
    return true;
}

static void add_encoded(struct buf *out, const char *text)
{
    for (; text && *text; text++)
        buf_printf(out, "%%%02X", (unsigned char)*text);
}

char *index_url_with(const char *text, const char *user, const char *password)
{
    const char *slashes = strstr(text, "//");
    struct buf url = { 0 };

    if (!str_starts(text, "http") || !slashes || (!user && !password) ||
        memchr(slashes, '@', 2 + strcspn(slashes + 2, "/")))
        return xstrdup(text);
    buf_add(&url, text, (size_t)(slashes - text) + 2);
    add_encoded(&url, user);
    buf_add_char(&url, ':');
    add_encoded(&url, password);
    buf_printf(&url, "@%s", slashes + 2);
    return buf_take(&url);
}
