#include "policy/launch/literals.h"

#include "policy/arguments/purpose.h"
#include "policy/launch/command.h"
#include "policy/text/decode.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/tools/name.h"

#define SHORTEST_SECRET 4

bool literals_is_placeholder(struct slice value)
{
    static struct pattern placeholder = {
        .source =
            "(?i)^(?:[$<{\\[%]|~?\\.{0,2}/[\\w.-]++(?:/[\\w. -]++)*+$|[a-z]:\\\\|"
            "[a-z+]++://|env:|-)|\\$[{(]|"
            "(?<![a-z0-9])(?:your|placeholder|change_?me|replace|insert|redacted|todo|dummy|here)"
            "(?![a-z0-9])|^your|x{5}|\\*{3}|\\.{3}|…|\\.(?:json|pem|key|txt|env|ya?ml)$|"
            "(?-i:^[A-Z]++(?:_[A-Z]++)++$)|"
            "^(?:true|false|none|null|auto|default|enabled|disabled|required|optional|basic|bearer|"
            "oauth2?|stdio|include|omit|keychain|keyring|file|(?:my[_-]?)?(?:pass|password|secret|"
            "token|api[_-]?key)|test|example|postgres|root|admin|guest|\\d{1,5})$"
    };
    return value.len < SHORTEST_SECRET || pattern_matches(&placeholder, value);
}

/* The first account of a secret stands. The server may repeat it with its escapes undone. */
static void add(struct strmap *found, struct slice value, const char *where)
{
    scoped_free char *text = xstrndup((const char *)value.at, value.len);
    scoped_buf struct buf decoded = { 0 };

    if (literals_is_placeholder(value) || !strmap_add(found, text))
        return;
    found->last->value = xstrdup(where);
    if (decode_escapes(value, &decoded))
        add(found, slice_str(buf_str(&decoded)), where);
}

static bool holds_secret(const char *name, struct slice value)
{
    static struct pattern token = {
        .source = "(?<!page |next |max |start |stop |eos |pad )\\b(?:token|pat|pass)$"
    };
    static struct pattern key = {
        .source = "(?<!public |publishable |project |cache |sort |partition |primary )"
                  "\\b(?:key|auth|pwd)$"
    };
    static struct pattern random = { .source = "^(?=.*\\d)(?=.*[A-Za-z])[\\w+/=.-]{16,}+$" };
    static struct pattern coin = { .source = "^(?:0x[0-9a-fA-F]{40}|[A-Z]{2,6})$" };
    scoped_free char *words = name_words(name);

    if (pattern_matches(&key, slice_str(words)) && pattern_matches(&random, value))
        return true;
    return purpose_names_secret(words) ||
           (pattern_matches(&token, slice_str(words)) && !pattern_matches(&coin, value));
}

/* Secrets within a longer text, such as a URL, a header, JSON or a connection string. */
static void search_text(struct strmap *found, struct slice text, const char *where)
{
    static struct pattern by_shape[] = {
        { .source = "://[^/\\s:@]*+:([^/\\s]+)@" },
        { .source =
              "(?i:\\b(?:bearer|authorization\\W{1,4}(?:basic|token)) ++)([\\w.~+/=-]{8,}+)" },
        { .source = "(?<![A-Za-z0-9])(?:gh[pousr]_[A-Za-z0-9]{20,}+|github_pat_\\w{20,}+|"
                    "glpat-[\\w-]{16,}+|sk-(?=[\\w-]{0,60}\\d)[\\w-]{20,}+|"
                    "[sr]k_(?:live|test)_\\w{16,}+|xox[abeprs]-[\\w-]{10,}+|"
                    "AKIA[A-Z0-9]{16}|AIza[\\w-]{35}|(?:npm|hf|ntn|sbp)_[A-Za-z0-9]{30,}+|"
                    "eyJ[\\w-]{8,}+\\.eyJ[\\w-]{8,}+\\.[\\w-]++)" },
        { .source = "-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\\s*+([^-]++)" },
    };
    static struct pattern name = { .source =
                                       "(?<![\\w-])([\\w-]++)\\\\?[\"']? ?[=:] ?\\\\?[\"']?" };
    static struct pattern plain_value = { .source = "\\G[^\\s\"'&;,\\\\]++" };
    struct slice match, value;

    for (size_t i = 0; i < ARRAY_LEN(by_shape); i++)
        for (size_t offset = 0; pattern_next(&by_shape[i], text, &offset, &match);)
            add(found, match, where);
    for (size_t offset = 0; pattern_next(&name, text, &offset, &match);) {
        scoped_free char *key = xstrndup((const char *)match.at, match.len);
        size_t end = offset;
        if (pattern_next(&plain_value, slice_head(text, offset + KIB), &end, &value) &&
            !slice_starts(value, "//") && holds_secret(key, value))
            add(found, value, where);
    }
}

void literals_in_named(struct strmap *found, const char *name, const char *value)
{
    scoped_free char *where = xformat("the %s %s", name[0] == '-' ? "option" : "variable", name);

    if (holds_secret(name, slice_str(value)))
        add(found, slice_str(value), where);
    search_text(found, slice_str(value), where);
}

static void search_words(struct strmap *found, const struct strlist *words)
{
    static struct pattern named = { .source = "^(?:\\$env:)?([\\w-]{1,80}+)=" };
    static struct pattern option = { .source = "^--?(?!no-)[A-Za-z][\\w-]{0,80}+$" };

    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        struct slice match;
        size_t offset = 0;
        if (pattern_next(&named, slice_str(word), &offset, &match)) {
            scoped_free char *name = xstrndup((const char *)match.at, match.len);
            literals_in_named(found, name, word + offset);
        } else if (i + 1 < words->count && pattern_matches(&option, slice_str(word)) &&
                   !str_in(word, "-c", "-e") && words->items[i + 1][0] != '-') {
            literals_in_named(found, word, words->items[i + 1]);
        }
    }
    strlist_each(word, words)
        search_text(found, slice_str(word), "the command");
}

void literals_in_command(struct strmap *found, const cJSON *argv)
{
    scoped_launch_command struct launch_command command = { 0 };

    launch_command_read(&command, argv);
    search_words(found, &command.words);
}

bool literals_name_is_secret(const char *name)
{
    /* With a value that looks random, only the name decides. */
    return holds_secret(name, slice_str("a1b2c3d4e5f6g7h8i9"));
}

void literals_find(const struct evidence *evidence, struct strmap *found)
{
    evidence_each(record, evidence, "setting") {
        const char *name = json_get_string(record->fields, "name");
        if (name)
            literals_in_named(found, name, json_get_string(record->fields, "value"));
    }
    literals_in_command(found, json_get_array(evidence->records[0].fields, "command"));
}
