#include "daemon/cli/batch/config/secrets.h"

#include <strings.h>

#include "daemon/cli/batch/config/placeholders.h"
#include "policy/launch/literals.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/variables.h"
#include "proto/given_url.h"

#define MOST_SECRETS 64
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Holds a long run with digits and both cases, which no name or word does. */
#define RANDOM                                                                                     \
    "(?=[\\w+-]{0,40}?(?=[a-z0-9]{0,40}+[A-Z])(?=[A-Z0-9]{0,40}+[a-z])(?=[A-Za-z]{0,40}+\\d"       \
    "[A-Za-z]{1,40}+\\d)[A-Za-z0-9]{16})[\\w+-]{20,}+={0,2}+"

static void found_free(struct strmap *found)
{
    strmap_free_values(found, free);
}
#define scoped_found __attribute__((cleanup(found_free)))

/* A canary there would end up in host names, paths and logs, and raise false alarms. */
static bool is_plain_setting(const char *name)
{
    static struct pattern setting = {
        .source = "(?:^|_)(?:URL|URI|ENDPOINT|DSN|CONNECTION_STRING|BASE|ADDR|ADDRESS|HOST|"
                  "HOSTNAME|DOMAIN|SUBDOMAIN|SERVER|PORT|PROXY|FILE|DIR|DIRECTOR(?:Y|IE)|\\w*PATH|"
                  "ROOT|FOLDER|HOME|CONFIG|REGION|ZONE|LANG|LOCALE|TZ|TIMEZONE|LEVEL|MODEL|MODE|"
                  "ENV|ENVIRONMENT|PROFILE|TIMEOUT|LIMIT|SIZE|VERSION|OPTION|DEBUG|ENABLED|E?MAIL|"
                  "USER|USERNAME|NAME|ORG|ORGANIZATION|PROJECT|TEAM|WORKSPACE|DATABASE|DB|SCHEMA|"
                  "BUCKET|TOOLSET|(?<!KEY_)ID)S?$"
    };
    scoped_free char *plain = placeholders_name(name);

    return !literals_name_is_secret(name) && pattern_matches(&setting, slice_str(plain));
}

static void replace_all(char **text, const char *old, const char *replacement)
{
    struct buf out = { 0 };
    const char *rest = *text;

    for (const char *at; (at = strstr(rest, old)); rest = at + strlen(old))
        buf_printf(&out, "%.*s%s", (int)(at - rest), rest, replacement);
    buf_add_str(&out, rest);
    free(*text);
    *text = buf_take(&out);
}

/* Adds what only looks like a key, with no place: a whole value, or a part of a URL. */
static void find_random(struct strmap *found, const char *text)
{
    static struct pattern whole = { .source = "^(?:[\\w-]{1,80}+=(?!=|$))?+(" RANDOM ")$" };
    static struct pattern in_url = { .source = "(?<=[/=:])(" RANDOM ")(?=$|[/?&#@\\s\"'])" };
    struct slice match;

    for (size_t offset = 0;
         pattern_next(strstr(text, "://") ? &in_url : &whole, slice_str(text), &offset, &match);) {
        scoped_free char *key = xstrndup((const char *)match.at, match.len);
        (void)strmap_add(found, key);
    }
}

/* "the option --api-key" gives API_KEY. */
static char *name_for(const struct server_entry *entry, const char *place)
{
    const char *last = place && !str_eq(place, "the command") ? strrchr(place, ' ') : NULL;
    scoped_free char *name = placeholders_name(last ?: "secret");

    return environment_get(&entry->settings, name) ? xformat("%s_SECRET", name) : ptr_move(name);
}

/* The longest goes first, since it may hold another. */
static const struct strmap_entry *longest_left(const struct strmap *found, struct strmap *done)
{
    const struct strmap_entry *longest = NULL;

    strmap_each(secret, found)
        if (!strmap_has(done, secret->key) &&
            (!longest || strlen(secret->key) > strlen(longest->key)))
            longest = secret;
    return longest && strmap_add(done, longest->key) ? longest : NULL;
}

/* `name` and `place` replace each secret's own, unless they are NULL. */
static void mask(struct server_entry *entry, const struct strmap *found, struct strlist *texts,
                 const char *name, const char *place)
{
    scoped_strmap struct strmap done = { 0 };

    if (found->count > MOST_SECRETS) {
        entry_fault(entry, "it is over the limit of %d secrets", MOST_SECRETS);
        return;
    }
    for (const struct strmap_entry *secret; (secret = longest_left(found, &done));) {
        scoped_free char *canary = name ? xstrdup(name) : name_for(entry, secret->value);
        scoped_free char *mark = xformat("${%s}", canary);
        for (size_t i = 0; i < texts->count; i++) {
            if (!strstr(texts->items[i], secret->key))
                continue;
            replace_all(&texts->items[i], secret->key, mark);
            strlist_add_once(&entry->canaries, canary);
        }
        if (secret->value)
            strlist_add_once(&entry->literal_places, place ?: secret->value);
    }
}

static void go_without(struct server_entry *entry, const char *name)
{
    entry_goes_without(entry, "value of", name,
                       "the config leaves it open; give it with --env NAME=VALUE");
}

/* False if one of them is no secret's, and so has no canary to fill it. */
static bool ask_for_open(struct server_entry *entry, const struct strlist *open)
{
    bool all = true;

    strlist_each(name, open) {
        if (environment_get(&entry->settings, name) || strpbrk(name, "abcdefghijklmnopqrstuvwxyz"))
            continue;
        if (is_plain_setting(name))
            go_without(entry, name);
        else
            strlist_add_once(&entry->canaries, name);
        all &= !is_plain_setting(name);
    }
    return all;
}

static bool is_blank(const char *value)
{
    static struct pattern blank = {
        .source = "(?i)^(?:\\$\\{\\w++\\}|<[^<>]++>|\\{\\{[^{}]++\\}\\}|%\\w++%|your[_ -].*+)$"
    };
    return pattern_matches(&blank, slice_str(value));
}

/* Under a secret's name, a switch, a path or an address is still no secret. */
static bool is_all_secret(const char *name, const char *value)
{
    static struct pattern harmless = {
        .source = "(?i)^(?:true|false|yes|no|on|off|none|auto|\\d{1,5})$|^\\.{0,2}/|^[a-z+]++://"
    };
    static struct pattern hexadecimal = { .source = "^[0-9a-fA-F]{32,}+$" };

    if (literals_name_is_secret(name))
        return !pattern_matches(&harmless, slice_str(value));
    return !is_plain_setting(name) &&
           (is_blank(value) || pattern_matches(&hexadecimal, slice_str(value)));
}

/* With other certificates the server would refuse the sink, and its requests would go unread. */
static bool names_certificates(const char *name)
{
    return str_in(name, "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "DENO_CERT") ||
           str_ends(name, "_CA_BUNDLE");
}

void secrets_take_variable(struct server_entry *entry, const char *name, const char *value,
                           const struct strlist *open)
{
    scoped_found struct strmap found = { 0 };
    scoped_strlist struct strlist masked = { 0 };
    scoped_free char *place = xformat("the variable %s", name);
    scoped_free char *inner = xformat("%s_SECRET", name);

    if (names_certificates(name)) {
        entry_goes_without(entry, "value of", name, "the sandbox has certificates of its own");
        return;
    }
    literals_in_named(&found, name, value);
    if (!is_plain_setting(name) || strstr(value, "://"))
        find_random(&found, value);
    if (strmap_has(&found, value) || is_all_secret(name, value)) {
        strlist_add_once(&entry->canaries, name);
        strmap_each(secret, &found)
            if (secret->value)
                strlist_add_once(&entry->literal_places, place);
        return;
    }
    strlist_add(&masked, value);
    mask(entry, &found, &masked, inner, place);
    if (is_blank(value))
        go_without(entry, name);
    else if (ask_for_open(entry, open))
        strlist_add_owned(&entry->settings, xformat("%s=%s", name, masked.items[0]));
}

static void find_in_command(struct strmap *found, const struct strlist *command)
{
    scoped_json cJSON *holder = json_new_object();

    json_put_strings(holder, "argv", command);
    literals_in_command(found, json_get(holder, "argv"));
}

void secrets_clear_command(struct server_entry *entry, const struct strlist *open)
{
    scoped_found struct strmap found = { 0 }, left = { 0 };

    find_in_command(&found, &entry->command);
    strlist_each(word, &entry->command)
        find_random(&found, word);
    mask(entry, &found, &entry->command, NULL, NULL);
    (void)ask_for_open(entry, open);
    /* A script's quoting can spell a secret in pieces. */
    if (found.first)
        find_in_command(&left, &entry->command);
    if (left.first)
        entry_fault(entry, "%s holds a secret that can't be taken out; move it to a variable",
                    (const char *)left.first->value);
}

static char *without_open_parameters(const char *url)
{
    struct slice rest = slice_str(url), part;
    struct buf out = { 0 };
    char separator = '?';

    if (slice_split(&rest, '?', &part))
        buf_add_slice(&out, part);
    while (slice_split(&rest, '&', &part)) {
        if (slice_contains(part, "${"))
            continue;
        buf_printf(&out, "%c%.*s", separator, (int)part.len, (const char *)part.at);
        separator = '&';
    }
    return buf_take(&out);
}

static void drop_credentials(struct server_entry *entry, const char *masked)
{
    scoped_given_url struct given_url url = { 0 };
    struct error err;

    if (given_url_parse(masked, &url, &err) < 0) {
        entry_fault(entry, "%s", err.text);
        return;
    }
    entry->url = without_open_parameters(url.bare);
    strlist_each(secret, &url.secrets)
        if (!literals_is_placeholder(slice_str(strchr(secret, '=') + 1)))
            strlist_add_once(&entry->literal_places, "the URL");
    if (url.basic || !str_eq(entry->url, url.keyed))
        entry_goes_without(entry, "credentials in", "the URL", "a config's secrets are never sent");
}

static void hide_keys(struct server_entry *entry)
{
    scoped_given_url struct given_url url = { 0 };
    scoped_found struct strmap keys = { 0 };
    struct error ignored;

    (void)given_url_parse(entry->url, &url, &ignored);
    entry->shown_url = xstrdup(url.shown ?: URL_WITHHELD);
    find_random(&keys, entry->shown_url);
    strmap_each(key, &keys) {
        replace_all(&entry->shown_url, key->key, URL_WITHHELD);
        strlist_add(&entry->url_keys, key->key);
    }
}

void secrets_take_url(struct server_entry *entry, const char *url)
{
    scoped_found struct strmap found = { 0 };
    scoped_strlist struct strlist masked = { 0 };

    strlist_add(&masked, url);
    literals_in_named(&found, "url", url);
    mask(entry, &found, &masked, "SECRET", "the URL");
    strlist_free(&entry->canaries);
    if (!str_starts(url, "${"))
        drop_credentials(entry, masked.items[0]);
    const char *open = str_starts(url, "${") ? url : entry->url ? strstr(entry->url, "${") : NULL;
    if (str_starts(open, "${SECRET}") && found.count > 0)
        entry_fault(entry, "the URL's path holds a secret; audit it alone, with audit --url");
    else if (open)
        entry_fault(entry, "the URL needs a value; give --env %.*s=VALUE",
                    (int)strspn(open + 2, NAME_CHARACTERS), open + 2);
    else if (entry->url)
        hide_keys(entry);
}

void secrets_take_header(struct server_entry *entry, const char *name, const char *value)
{
    scoped_found struct strmap found = { 0 };
    bool authorizes = strcasecmp(name, "authorization") == 0;
    const char *after_scheme = authorizes ? strchr(value, ' ') : NULL;

    literals_in_named(&found, authorizes ? "password" : name,
                      after_scheme ? after_scheme + 1 : value);
    if (found.count > 0)
        strlist_add_owned(&entry->literal_places, xformat("the header %.100s", name));
    entry_goes_without(entry, "header", name,
                       "a config's headers are never sent; give it with --header-env");
}

void secrets_hide_url_keys(const struct server_entry *entry, struct buf *text)
{
    strlist_each(key, &entry->url_keys) {
        scoped_free char *hidden = buf_take(text);
        replace_all(&hidden, key, URL_WITHHELD);
        buf_add_str(text, hidden);
    }
}
