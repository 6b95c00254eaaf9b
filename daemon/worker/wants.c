#include "daemon/worker/wants.h"

#include <ctype.h>

#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

#define MOST_NAMES 12
#define LINE_LOOKED_AT 2000
#define NAME "[A-Z][A-Z0-9_]{2,63}+"
#define CREDENTIAL "(?:API|access|auth) (?:key|token)"

static bool name_matches(struct pattern *pattern, const char *name)
{
    return pattern_matches(pattern, slice_str(name));
}

bool wants_is_secret(const char *name)
{
    static struct pattern secret = {
        .source = "(?:TOKEN|SECRET|PASSWORD|PASSWD|APIKEY|ACCESS_KEY_ID|(?:^|_)(?:KEY|PAT|PASS))$"
    };
    static struct pattern other = {
        .source = "(?:PUBLIC|PROJECT|SPACE|CACHE|SORT|PARTITION|PAGE|NEXT|MAX)_(?:KEY|TOKEN)$|"
                  "(?:^|_)(?:USE|ENABLE|DISABLE|REQUIRE|ALLOW|SKIP|NO)_"
    };
    return name_matches(&secret, name) && !name_matches(&other, name);
}

/* Not a blank to fill in, an error's code, or something that steers the runtime or the network. */
static bool is_variable(const char *name)
{
    static struct pattern whole = { .source = "^" NAME "\\z" };
    static struct pattern other = {
        .source = "(?:^|_)(?:YOUR|PROXY)(?:_|$)|_HERE$|NOT_(?:FOUND|SET)$|^(?:ERR|MISSING|INVALID|"
                  "LD|NODE|NPM_CONFIG|PIP|UV|SSL|OPENSSL|BASH|XDG|FAKETIME)_|^PYTHON|"
                  "^(?:PATH|HOME|USER|URL|URI|ID|KEY|FILE|DIR)$"
    };
    return name_matches(&whole, name) && !name_matches(&other, name);
}

/* Such a secret guards the server's own port, and setting it may turn that port on. */
static bool guards_own_port(const char *name)
{
    static struct pattern guard = {
        .source = "^(?:MCP|SERVER)_(?:AUTH|BEARER|SECRET|ACCESS)|^(?:AUTH|BEARER)_|"
                  "(?:^|_)(?:SSE|HTTP|JWT|SESSION|WEBHOOK|SIGNING|ENCRYPTION|TLS|SSL)_"
    };
    return name_matches(&guard, name);
}

static bool picks_other_sign_in(const char *name)
{
    static struct pattern other = { .source = "OAUTH|CLIENT_SECRET|REFRESH|PRIVATE_KEY|COOKIE" };
    return name_matches(&other, name);
}

static void add_name(struct strlist *names, const char *name)
{
    if (names->count < MOST_NAMES && is_variable(name))
        strlist_add_once(names, name);
}

static void find_names(struct pattern *pattern, struct slice text, struct strlist *names)
{
    struct slice match;

    for (size_t offset = 0; pattern_next(pattern, text, &offset, &match);) {
        scoped_free char *name = xstrndup((const char *)match.at, match.len);
        add_name(names, name);
    }
}

static bool is_plain_secret(const char *name)
{
    return wants_is_secret(name) && !guards_own_port(name) && !picks_other_sign_in(name);
}

/* Another way to sign in is taken only where no plain token stands beside it. */
static void add_secrets_of_sample(const struct strlist *sample, struct strlist *names)
{
    bool has_plain = false;

    strlist_each(name, sample)
        has_plain |= is_plain_secret(name);
    strlist_each(name, sample)
        if (has_plain ? is_plain_secret(name) : wants_is_secret(name) && !guards_own_port(name))
            add_name(names, name);
}

static void read_manifest_value(const cJSON *value, struct strlist *required,
                                struct strlist *sample)
{
    bool is_list = str_in(value->string, "environmentVariables", "environment_variables");

    json_each(item, value) {
        const char *name = is_list ? json_get_string(item, "name") : item->string;
        if (!is_list && !str_eq(value->string, "env"))
            read_manifest_value(item, required, sample);
        else if (json_get_bool(item, "isRequired") || json_get_bool(item, "is_required"))
            add_name(required, name);
        else if (wants_is_secret(name))
            add_name(sample, name);
    }
}

void wants_from_manifest(struct slice text, struct strlist *names)
{
    scoped_strlist struct strlist sample = { 0 };
    scoped_json cJSON *manifest = NULL;
    struct error not_json;

    if (json_parse(text, NULL, &manifest, &not_json) < 0)
        return;
    read_manifest_value(manifest, names, &sample);
    strlist_each(name, names)
        if (wants_is_secret(name))
            return;
    add_secrets_of_sample(&sample, names);
}

static bool share_first_word(const char *name, const char *other)
{
    return strncmp(other, name, strcspn(name, "_") + 1) == 0;
}

/* A token is often useless without its account or site, which the sample leaves blank too. */
static void add_account_of_sample(struct slice body, struct strlist *names)
{
    static struct pattern blank = { .source = "(?<![\\w{$])(" NAME
                                              ")[\"']?\\s*+[:=]\\s*+(?![^\\n]{0,200}?(?i:optional))"
                                              "[\"'][^\"'\\n]{0,40}?(?:<|(?i:your))" };
    static struct pattern account = {
        .source = "_(?:EMAIL|USER|USERNAME|SITE|SITE_NAME|SUBDOMAIN|DOMAIN|HOST|URL|ORG|"
                  "ORGANIZATION|ACCOUNT|INSTANCE|WORKSPACE)$"
    };
    scoped_strlist struct strlist blanks = { 0 };

    find_names(&blank, body, &blanks);
    strlist_each(name, &blanks)
        if (name_matches(&account, name) && share_first_word(names->items[0], name))
            add_name(names, name);
}

/* Nothing listens on the sandbox's loopback, but the sink plays a database anywhere else. */
static void add_database_of_sample(struct slice body, struct strlist *names)
{
    static struct pattern local = {
        .source = "\\b((?:MYSQL_|MARIADB_|PG_?|POSTGRES_|REDIS_|DB_|DATABASE_)HOST)[\"']?\\s*+[:=]"
                  "\\s*+[\"'](?:localhost|127\\.0\\.0\\.1)[\"']"
    };
    find_names(&local, body, names);
}

static bool title_names(struct slice title, const char *variable)
{
    scoped_free char *words = xstrndup((const char *)title.at, title.len);
    scoped_free char *first_word = xstrndup(variable, strcspn(variable, "_"));

    return !str_eq(first_word, "MCP") && strcasestr(words, first_word);
}

static struct pattern sample_block = {
    .source = "\\benv(?:ironment)?[\"']?\\s*+[:=]\\s*+\\{((?:\"[^\"\\n]*+\"|[^}]){0,400}+)\\}"
};

/* With a title, a sample counts only if its first secret is named after a word of it. */
static void read_first_sample(struct slice text, const struct slice *title, struct strlist *names)
{
    static struct pattern key = { .source = "(?<![\\w{$])(" NAME ")[\"']?\\s*+[:=]" };
    struct slice body;

    for (size_t offset = 0;
         names->count == 0 && pattern_next(&sample_block, text, &offset, &body);) {
        scoped_strlist struct strlist sample = { 0 }, secrets = { 0 };
        find_names(&key, body, &sample);
        add_secrets_of_sample(&sample, &secrets);
        if (secrets.count == 0 || (title && !title_names(*title, secrets.items[0])))
            continue;
        strlist_each(name, &secrets)
            add_name(names, name);
        add_account_of_sample(body, names);
        add_database_of_sample(body, names);
    }
}

/* Two secrets of one service are alternatives, unless they are a key and its secret. */
static bool has_alternative(const struct strlist *names, const char *name)
{
    strlist_each(other, names)
        if (share_first_word(name, other) && !strstr(other, "SECRET") == !strstr(name, "SECRET"))
            return true;
    return false;
}

static void read_mentions(struct slice text, struct strlist *names)
{
    static struct pattern mention = { .source = "(?:^|[\\s`|\"'*])(" NAME
                                                ")(?==|`|\\*|\\s*+\\||[\"']?:| env)" };
    static struct pattern required = {
        .source = "(?i)(?<!not )\\brequired\\b(?! (?:for|if|when|only|unless|with|in)\\b)"
    };
    struct slice line;

    while (slice_split(&text, '\n', &line)) {
        scoped_strlist struct strlist found = { 0 };
        line = slice_head(line, LINE_LOOKED_AT);
        find_names(&mention, line, &found);
        strlist_each(name, &found)
            if (is_plain_secret(name) && (!has_alternative(names, name) ||
                                          (found.count == 1 && pattern_matches(&required, line))))
                add_name(names, name);
    }
}

/* A client of a self-hosted service may need no secret, and do nothing without an address. */
static void read_lone_address(struct slice text, struct slice title, struct strlist *names)
{
    static struct pattern blank = {
        .source = "^\\s*+[\"']([A-Z][A-Z0-9_]{2,60}_(?:URL|HOST))[\"']\\s*+:\\s*+"
                  "[\"'][^\"'\\n]{0,40}?(?:<|(?i:your)|\\bexample\\.)[^\"'\\n]*+[\"']\\s*+\\z"
    };
    scoped_strlist struct strlist found = { 0 };
    struct slice body;
    size_t offset = 0;

    if (pattern_next(&sample_block, text, &offset, &body))
        find_names(&blank, body, &found);
    strlist_each(name, &found)
        if (title_names(title, name))
            add_name(names, name);
}

void wants_from_readme(struct slice text, struct strlist *names)
{
    static struct pattern heading = { .source = "(?m)^# ([^\\n]{1,100})" };
    struct slice title = slice_str("");
    size_t offset = 0;

    /* An earlier sample may show another server's entry, to explain the client's file. */
    if (pattern_next(&heading, text, &offset, &title))
        read_first_sample(text, &title, names);
    read_first_sample(text, NULL, names);
    if (names->count == 0)
        read_mentions(text, names);
    read_lone_address(text, title, names);
}

/* "@acme/mcp-server-notes" lends NOTES, and "@acme/mcp-server" ACME. */
static void add_customary(struct slice documents, struct slice kind, struct strlist *names)
{
    static struct pattern package = {
        .source = "(?m)^(?:\\{?\\s{0,4}\"name\"|name|Name) ?[:=] ?\"?"
                  "(?|@([a-z][a-z0-9]{1,30}+)[\\w.-]*+/(?:mcp|server|[_-])++\"|"
                  "(?:@[\\w.-]++/)?(?:(?:mcp|server)[_-])*+([a-z][a-z0-9]{1,30}+))"
    };
    struct slice word;
    size_t offset = 0;

    if (!pattern_next(&package, documents, &offset, &word))
        return;
    scoped_free char *name = xformat("%.*s_%.*s", (int)word.len, word.at, (int)kind.len, kind.at);
    for (char *at = name; *at; at++)
        *at = (char)(*at == ' ' ? '_' : toupper((unsigned char)*at));
    add_name(names, name);
}

void wants_by_custom(struct slice documents, struct strlist *names)
{
    static struct pattern key = { .source = "(?i)\\b(?:your|an|the) \\W?API key\\b" };

    if (pattern_matches(&key, documents))
        add_customary(documents, slice_str("API key"), names);
}

void wants_from_prose(struct slice error, struct slice documents, struct strlist *names)
{
    static struct pattern lack = {
        .source = "(?i)(?|\\b(" CREDENTIAL ") (?:is |was )?(?:required|missing|not (?:set|found|"
                  "provided))|\\b(?:no|missing) (?:\\w{1,30}+ )?(" CREDENTIAL ")\\b)"
    };
    struct slice kind;
    size_t offset = 0;

    if (pattern_next(&lack, error, &offset, &kind))
        add_customary(documents, kind, names);
}

struct slice wants_before_usage(struct slice output)
{
    static struct pattern usage = { .source = "(?mi)^[ \\t]*+usage:" };
    struct slice found;
    size_t offset = 0;

    return pattern_next(&usage, output, &offset, &found)
               ? slice_head(output, (size_t)(found.at - output.at))
               : output;
}

static void read_complaint(struct slice line, const struct strlist *tried, struct strlist *names)
{
    static struct pattern named = {
        .source = "(?<![\\w/.=-])(?=[A-Z0-9]*+_|[A-Z]*(?:TOKEN|KEY|SECRET|PASSWORD|HOST|USER|"
                  "USERNAME|DATABASE)\\b)(" NAME ")(?![\\w/]|\\.\\w|=(?:true|false|1|0)\\b)"
    };
    static struct pattern either = { .source = "(?i)\\bor\\b|\\bone of\\b" };
    scoped_strlist struct strlist found = { 0 };
    bool alternatives = pattern_matches(&either, line);

    find_names(&named, line, &found);
    strlist_each(name, &found) {
        add_name(names, name);
        if (alternatives && !strlist_has(tried, name))
            break;
    }
}

static void read_complaints(struct slice text, const struct strlist *tried, struct strlist *names)
{
    static struct pattern complaint = {
        .source = "(?i)requir(?!e\\()|missing|\\bmust\\b|\\b(?:un)?set\\b|provide(?!r)|specif|"
                  "\\b(?:needs?|pass)\\b|"
                  "undefined|not (?:defined|found|configured)|KeyError|invalid|empty|\\bpath\\W*+"
                  "(?:$|[A-Z])"
    };
    static struct pattern aside = { .source = "(?i)\\boptional|\\bdefault|^\\s*+(?:at |code:)" };
    static struct pattern item = { .source = "^[\\s\"'*•-]*+(?:export )?" NAME
                                             "(?:[\"',]*+\\s*+$|\\s*+[:=(-])" };
    bool in_list = false;
    struct slice line;

    /* The names may follow the complaint, one to a line. */
    while (slice_split(&text, '\n', &line)) {
        line = slice_head(line, LINE_LOOKED_AT);
        in_list = pattern_matches(&complaint, line) || (in_list && pattern_matches(&item, line));
        if (in_list && !pattern_matches(&aside, line))
            read_complaint(line, tried, names);
    }
}

/* The help that may follow an error names every variable that there is. */
void wants_from_error(struct slice text, const struct strlist *tried, struct strlist *names)
{
    read_complaints(wants_before_usage(text), tried, names);
    if (names->count == 0)
        read_complaints(text, tried, names);
}
