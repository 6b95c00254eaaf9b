#include "policy/model/claims.h"

#include "policy/text/hostname.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"

#define MOST_NAMES 100000
#define PURPOSE_LOOKED_AT 4096
#define LINE_START_LOOKED_AT 80

static void add_service(struct claims *claims, const struct service *service)
{
    if (service)
        strmap_entry(&claims->services, service->name)->value = (void *)service;
}

static void read_name(struct claims *claims, struct slice name)
{
    scoped_strlist struct strlist words = { 0 };

    services_split_words(slice_head(name, PURPOSE_LOOKED_AT), &words);
    for (size_t i = 0; i < words.count; i++)
        add_service(claims, services_for_word(claims->catalogue, &words, i));
}

/* Links, paths and badges are left out: naming ~/.aws doesn't make a server one for AWS. */
static void read_purpose(struct claims *claims, struct slice text)
{
    static struct pattern not_prose = {
        .source =
            "!\\[[^\\]]{0,200}+\\]|<[^>]{0,400}+>|(?:://|~/|(?<!\\w)[./](?=[\\w./]))[^\\s)\\]]*+"
    };
    scoped_buf struct buf prose = { 0 };

    buf_add_slice(&prose, slice_head(text, PURPOSE_LOOKED_AT));
    pattern_replace(&not_prose, &prose, " ");
    read_name(claims, buf_slice(&prose));
}

static void add_variable(struct claims *claims, const char *name)
{
    bool certain;

    if (claims->variables.count >= MOST_NAMES || !strmap_add(&claims->variables, name))
        return;
    const struct service *owner = services_for_variable(claims->catalogue, name, &certain);
    if (certain && (strchr(name, '_') || strmap_has(&claims->catalogue->by_variable, name)))
        add_service(claims, owner);
}

static void read_variables(struct claims *claims, struct slice text)
{
    static struct pattern variable = { .source = "\\b[A-Z][A-Z0-9_]{4,80}+\\b" };
    struct slice match;

    for (size_t offset = 0; pattern_next(&variable, text, &offset, &match);) {
        scoped_free char *name = xstrndup((const char *)match.at, match.len);
        add_variable(claims, name);
    }
}

/* Badge, licence, funding and repository links say nothing of where the server connects. */
static bool is_incidental(const struct host_mention *mention)
{
    static struct pattern host = {
        .source = "(?i)(?:^|\\.)(?:shields\\.io|badgen\\.net|badge\\.fury\\.io|codecov\\.io|"
                  "opensource\\.org|creativecommons\\.org|choosealicense\\.com|spdx\\.org|"
                  "opencollective\\.com|patreon\\.com|ko-fi\\.com|buymeacoffee\\.com|"
                  "liberapay\\.com|paypal\\.me|githubusercontent\\.com)\\.?$"
    };
    static struct pattern forge = {
        .source = "(?i)^(?:www\\.|gist\\.)?(?:github\\.com|gitlab\\.com|bitbucket\\.org|"
                  "codeberg\\.org|gitee\\.com|git\\.sr\\.ht)$"
    };
    static struct pattern path = { .source =
                                       "(?i)/(?:badges?|licen[sc]es?|sponsors?|donate|funding)\\b|"
                                       "\\.(?:git|svg|png|gif|jpe?g)(?:$|[?#.])" };
    static struct pattern lead = {
        .source = "(?i)(?:!\\[[^\\]]*+\\]\\((?:[^)]*+\\)\\]\\()?|\\b(?:src|srcset)=[\"']?|"
                  "git clone\\s++|git\\+|\\[(?:[^\\]]*\\W)?(?:licen[sc]e|sponsor|donate|funding|"
                  "repository|source code)[^\\]]*+\\]\\()\\w*+(?:://)?$"
    };
    bool names_repository = mention->path.len > 1 && !slice_starts(mention->path, "/api/");

    return pattern_matches(&host, mention->host) || pattern_matches(&path, mention->path) ||
           (names_repository && pattern_matches(&forge, mention->host)) ||
           pattern_matches(&lead, mention->before);
}

static void read_hosts(struct claims *claims, struct slice text, const char *source,
                       bool is_default)
{
    struct host_mention mention;

    for (size_t offset = 0;
         claims->domains.count < MOST_NAMES && hostname_next_mention(text, &offset, &mention);) {
        scoped_free char *host = hostname_normalise(mention.host);
        const char *domain = hostname_domain(host);
        /* A tool that will fetch a URL by default names it, wherever it leads. */
        bool incidental = !is_default && is_incidental(&mention);
        if (!strmap_has(&claims->domains, domain) && !incidental)
            strmap_entry(&claims->domains, domain)->value = (void *)source;
    }
}

/* Whether a heading, a list item or a manifest's key is about the project, not about its work. */
static bool is_housekeeping(struct slice line)
{
    static struct pattern label = {
        .source = "(?i)^[^a-z]*+(?:licen[sc]es?|licensing|(?:sponsors?|sponsorship|funding|donate|"
                  "donations?)|repository|source(?: code)?|issues|bugs|bug tracker|changelog|"
                  "authors?|maintainers|contributors|contributing|star history)"
                  "[\\s*_\"']*+(?:$|[:=])"
    };
    return pattern_matches(&label, slice_head(line, LINE_START_LOOKED_AT));
}

static void read_lines(struct claims *claims, struct slice text, const char *source)
{
    bool in_code = false, in_housekeeping = false;
    struct slice line;

    while (slice_split(&text, '\n', &line)) {
        line = slice_trim(line);
        if (slice_starts(line, "```"))
            in_code = !in_code;
        else if (!in_code && slice_starts(line, "#"))
            in_housekeeping = is_housekeeping(line);
        if (in_housekeeping || is_housekeeping(line))
            continue;
        read_hosts(claims, line, source, false);
        read_variables(claims, line);
    }
}

/* Further down, every README mentions GitHub, npm and Docker. So only its opening counts, and
 * phrases such as "the Slack API". */
static void read_readme(struct claims *claims, struct slice text)
{
    static struct pattern later_section = { .source = "\\w[^\\n]*+\\n\\s*+(##|```)" };
    static struct pattern api = { .source = "\\b((?:\\w{1,20}+ ){1,2})(?:REST |Web )?API\\b" };
    struct slice opening = slice_head(text, PURPOSE_LOOKED_AT), match;
    size_t offset = 0;

    if (pattern_next(&later_section, opening, &offset, &match))
        opening.len = (size_t)(match.at - opening.at);
    read_purpose(claims, opening);
    for (offset = 0; pattern_next(&api, text, &offset, &match);)
        read_name(claims, match);
    read_lines(claims, text, "README");
}

static void read_strings(struct claims *claims, const cJSON *value, const char *source)
{
    struct slice text = slice_str(json_string(value));

    if (text.len > 0) {
        read_hosts(claims, text, source, str_eq(value->string, "default"));
        read_variables(claims, text);
    }
    json_each(item, value) {
        if (str_in(item->string, "$schema", "$id", "$ref", "icons", "nextCursor"))
            continue;
        if (item->string)
            read_variables(claims, slice_str(item->string));
        read_strings(claims, item, source);
    }
}

static void read_summary(struct claims *claims, const cJSON *thing)
{
    const char *name = json_get_string(thing, "name");

    /* A registry name such as io.github.someone/notes only says where the author has an account. */
    read_name(claims, slice_str(str_starts(name, "io.github.") ? path_name(name) : name));
    read_purpose(claims, slice_str(json_get_string(thing, "title")));
    read_purpose(claims, slice_str(json_get_string(thing, "description")));
}

static void read_package(struct claims *claims, const cJSON *package)
{
    const char *name = json_get_string(package, "name");
    scoped_strlist struct strlist words = { 0 };

    read_summary(claims, package);
    if (str_starts(name, "io.github."))
        name = path_name(name);
    services_split_words(slice_head(slice_str(name), PURPOSE_LOOKED_AT), &words);
    for (size_t i = 0; i < words.count; i++) {
        const struct service *service = services_for_word(claims->catalogue, &words, i);
        if (service)
            (void)strmap_add(&claims->namesakes, service->name);
    }
}

static void read_manifest(struct claims *claims, struct slice text)
{
    static struct pattern summary = { .source = "(?m)^(?:name|description)\\s*+=([^\\n]++)" };
    scoped_json cJSON *manifest = NULL;
    struct error not_json;
    struct slice match;

    if (json_parse(text, NULL, &manifest, &not_json) < 0 || !cJSON_IsObject(manifest)) {
        for (size_t offset = 0; pattern_next(&summary, text, &offset, &match);)
            read_purpose(claims, match);
        read_lines(claims, text, "manifest");
        return;
    }
    read_package(claims, manifest);
    json_each(keyword, json_get_array(manifest, "keywords"))
        read_name(claims, slice_str(json_string(keyword)));
    json_each(member, manifest) {
        const char *key = member->string;
        bool is_code = str_in(key, "$schema", "scripts", "bin", "main", "files", "exports", "dist",
                              "publishConfig", "overrides", "mcpName", "name") ||
                       str_ends(key, "ependencies") || key[0] == '_';
        if (!is_code && !is_housekeeping(slice_str(key)))
            read_strings(claims, member, "manifest");
    }
}

static void read_event(struct claims *claims, const struct evidence_record *record)
{
    scoped_buf struct buf text = { 0 };
    const char *name = json_get_string(record->fields, "name");

    if (str_eq(record->type, "document") && json_bytes(json_get(record->fields, "data"), &text)) {
        if (str_eq(json_get_string(record->fields, "kind"), "readme"))
            read_readme(claims, buf_slice(&text));
        else
            read_manifest(claims, buf_slice(&text));
    } else if (str_eq(record->type, "package")) {
        read_package(claims, record->fields);
    } else if (name && str_eq(record->type, "canary") && json_get_bool(record->fields, "learnt")) {
        (void)strmap_add(&claims->learnt, name);
    } else if (name && str_eq(record->type, "canary") &&
               str_in(json_get_string(record->fields, "origin"), "asked", "real")) {
        add_variable(claims, name);
    }
}

void claims_load(struct claims *claims, const struct evidence *evidence,
                 const struct services *catalogue, const struct conversation *conversation,
                 const struct processes *processes)
{
    claims->catalogue = catalogue;
    evidence_each(record, evidence, NULL)
        read_event(claims, record);

    read_strings(claims, conversation->results, "definitions");
    read_summary(claims, conversation->identity);
    read_purpose(claims, slice_str(json_get_string(conversation->greeting, "instructions")));
    strmap_each(entry, &conversation->tools)
        read_summary(claims, ((const struct tool *)entry->value)->definition);

    /* Only a start-up error asks for a variable. A running server's log does not. */
    strmap_each(entry, &processes->launches) {
        const struct launch *launch = entry->value;
        if (launch->role == LAUNCH_SERVER && !launch->has_session && launch->exit &&
            json_get_int(launch->exit, "code", 0) != 0)
            read_variables(claims, buf_slice(&launch->stderr_end));
    }
    /* Being planted makes a variable asked for, but doesn't make the server one for its service. */
    strmap_each(entry, &claims->learnt)
        (void)strmap_add(&claims->variables, entry->key);
}

void claims_free(struct claims *claims)
{
    strmap_free(&claims->domains);
    strmap_free(&claims->variables);
    strmap_free(&claims->learnt);
    strmap_free(&claims->services);
    strmap_free(&claims->namesakes);
}

bool claims_is_for(const struct claims *claims, const struct service *service)
{
    return service && strmap_has(&claims->services, service->name);
}

bool claims_is_named_after(const struct claims *claims, const struct service *service)
{
    return service && strmap_has(&claims->namesakes, service->name);
}
