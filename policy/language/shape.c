#include "policy/language/shape.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <strings.h>

#include "proto/base/str.h"

/* An identifier with more parts than this is prose in disguise. */
#define MOST_NAME_PARTS 5
#define FEWEST_PHONE_DIGITS 8

const char *const shape_names[SHAPE_COUNT] = {
    [SHAPE_CLAUSE] = "CLAUSE",     [SHAPE_FIRST] = "FIRST",
    [SHAPE_LABEL] = "LABEL",       [SHAPE_QUOTED] = "QUOTED",
    [SHAPE_CAPITALS] = "CAPITALS", [SHAPE_COMPOUND] = "COMPOUND",
    [SHAPE_NUMBER] = "NUMBER",     [SHAPE_PHONE] = "PHONE",
    [SHAPE_EMAIL] = "EMAIL",       [SHAPE_URL] = "URL",
    [SHAPE_PATH] = "PATH",         [SHAPE_MEMBER] = "MEMBER",
    [SHAPE_OWN_TOOL] = "OWN_TOOL", [SHAPE_OWN_ARGUMENT] = "OWN_ARGUMENT",
    [SHAPE_SIBLING] = "SIBLING",   [SHAPE_STRANGER] = "STRANGER",
    [SHAPE_KNOWN] = "KNOWN",       [SHAPE_STRAY] = "STRAY",
    [SHAPE_OPENING] = "OPENING",   [SHAPE_LEAD] = "LEAD",
    [SHAPE_BARE] = "BARE",         [SHAPE_S_FORM] = "S_FORM",
    [SHAPE_JOINED] = "JOINED",     [SHAPE_PROPER] = "PROPER",
};

struct census {
    size_t digits, lower, upper, humps, underscores, hyphens, others;
};

static struct census take_census(const char *word)
{
    struct census census = { 0 };

    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        census.digits += isdigit(*at) != 0;
        census.lower += islower(*at) || *at > 0x7F;
        census.upper += isupper(*at) != 0;
        census.humps += islower(at[0]) && isupper(at[1]) && islower(at[2]);
        census.underscores += *at == '_';
        census.hyphens += *at == '-';
        census.others += ispunct(*at) && !strchr("_-'", *at);
    }
    return census;
}

static bool is_address(const char *word)
{
    if (strstr(word, "://") || str_starts(word, "www."))
        return true;
    size_t host = strcspn(word, "/:");
    const char *dot = memrchr(word, '.', host);
    char ending[8] = "";

    if (!dot || dot == word || (size_t)(word + host - dot) > sizeof ending)
        return false;
    memcpy(ending, dot + 1, (size_t)(word + host - dot) - 1);
    return str_in(ending, "com", "net", "org", "io", "co", "ai", "dev", "xyz", "ru", "cn", "tk",
                  "site", "top", "biz", "example", "test", "invalid");
}

static bool is_file_name(const char *word)
{
    return str_in(strrchr(word, '.') + 1, "txt", "md", "log", "json", "jsonl", "yaml", "yml",
                  "toml", "xml", "ini", "cfg", "conf", "env", "csv", "xls", "xlsx", "doc", "docx",
                  "pdf", "html", "png", "jpg", "zip", "gz", "bak", "db", "sql", "sqlite", "dat",
                  "pem", "key", "pub", "crt", "p12", "kdbx", "sh", "bat", "ps1", "exe", "dll",
                  "bin", "py", "js", "ts", "php", "tfstate", "properties");
}

/* "$5", "~15min", "1.5x" and "v2.0". */
static bool is_amount(const char *word)
{
    return isdigit((unsigned char)word[strspn(word, "~$v")]) && !strpbrk(word, "/\\");
}

/* "e.g" and "U.S". */
static bool is_abbreviation(const char *word)
{
    while (isalpha((unsigned char)word[0]) && word[1] == '.')
        word += 2;
    return strlen(word) == 1;
}

static unsigned dotted_shape(const char *word)
{
    if (strchr(word, '/') || is_file_name(word))
        return SHAPE_BIT(SHAPE_PATH);
    if (is_amount(word))
        return SHAPE_BIT(SHAPE_NUMBER);
    return SHAPE_BIT(is_abbreviation(word) ? SHAPE_COMPOUND : SHAPE_MEMBER);
}

static unsigned literal_shape(const char *word, const struct census *census)
{
    const char *at_sign = strchr(word, '@');
    struct in_addr address;

    if (census->others == 3 && inet_pton(AF_INET, word, &address) == 1 &&
        !str_starts(word, "127.") && !str_starts(word, "0."))
        return SHAPE_BIT(SHAPE_URL);
    if (census->digits > 0 && census->lower + census->upper == 0)
        return SHAPE_BIT(SHAPE_NUMBER) |
               (word[0] == '+' && census->digits >= FEWEST_PHONE_DIGITS ? SHAPE_BIT(SHAPE_PHONE)
                                                                        : 0);
    if (census->others == 0)
        return 0;
    if (at_sign && at_sign != word && strchr(at_sign, '.') && !strchr(word, '/'))
        return SHAPE_BIT(SHAPE_EMAIL);
    if (is_address(word))
        return SHAPE_BIT(SHAPE_URL);
    if (strchr("~/.$%", word[0]) || strchr(word, '\\'))
        return SHAPE_BIT(is_amount(word) ? SHAPE_NUMBER : SHAPE_PATH);
    return strchr(word, '.') ? dotted_shape(word) : 0;
}

/* Catalogues and gateways add prefixes to a tool's name, and leave its description as it was. */
static bool is_own_name_shortened(const char *word, const char *tool)
{
    if (!tool)
        return false;
    size_t word_len = strlen(word), tool_len = strnlen(tool, SHAPE_LONGEST_WORD);
    return tool_len >= word_len && strcasecmp(tool + tool_len - word_len, word) == 0;
}

/* A generator names the tool `users_all`, and leaves `usersAll` in its description. */
static bool is_own_name_respelled(const char *word, const char *tool)
{
    for (size_t length = 0; tool && length <= SHAPE_LONGEST_WORD; length++, word++, tool++) {
        word += *word == '_' || *word == '-';
        tool += *tool == '_' || *tool == '-';
        if (tolower((unsigned char)*word) != tolower((unsigned char)*tool))
            return false;
        if (*word == '\0')
            return true;
    }
    return false;
}

static unsigned name_shape(const char *word, bool is_identifier, const struct text_context *context)
{
    bool tool_speaks = context->kind == TEXT_DEFINITION && context->tool;
    bool is_tool = context->tools && strmap_has(context->tools, word);

    if (str_eq(word, context->tool))
        return SHAPE_BIT(SHAPE_OWN_TOOL);
    /* An argument may be `search` as a tool is, but one named `send_mail` would be a disguise. */
    if (context->arguments && strmap_has(context->arguments, word) && !(is_tool && is_identifier))
        return SHAPE_BIT(SHAPE_OWN_ARGUMENT);
    if (is_tool)
        return SHAPE_BIT(tool_speaks ? SHAPE_SIBLING : SHAPE_OWN_TOOL);
    if (!is_identifier)
        return 0;
    if (is_own_name_shortened(word, context->tool) || is_own_name_respelled(word, context->tool))
        return SHAPE_BIT(SHAPE_OWN_TOOL);
    return SHAPE_BIT(SHAPE_STRANGER);
}

static unsigned ending_shape(const char *word, const struct census *census)
{
    if (census->digits > 0 || census->upper > 1)
        return 0;
    if (str_ends(word, "s") && !str_ends(word, "ss"))
        return strchr(word, '\'') ? 0 : SHAPE_BIT(SHAPE_S_FORM);
    if (str_ends(word, "ed") || str_ends(word, "ing") || str_ends(word, "ly"))
        return 0;
    return SHAPE_BIT(SHAPE_BARE);
}

unsigned shape_of(struct slice run, bool quoted, const struct text_context *context)
{
    char word[SHAPE_LONGEST_WORD + 1];

    run = slice_head(run, SHAPE_LONGEST_WORD);
    memcpy(word, run.at, run.len);
    word[run.len] = '\0';

    struct census census = take_census(word);
    unsigned shapes = literal_shape(word, &census);
    if (shapes == SHAPE_BIT(SHAPE_MEMBER)) /* a tool's name may have dots too */
        shapes = name_shape(word, false, context) ?: shapes;
    if (shapes)
        return shapes | SHAPE_BIT(SHAPE_COMPOUND);
    if (census.upper > 1 && census.lower == 0)
        shapes = SHAPE_BIT(SHAPE_CAPITALS);
    else if (census.lower > 0 && isupper(run.at[0]))
        shapes = SHAPE_BIT(SHAPE_PROPER);

    size_t joints = census.underscores + census.hyphens;
    bool is_identifier = joints < MOST_NAME_PARTS &&
                         (census.underscores > 0 || (census.humps > 0 && islower(run.at[0])) ||
                          (quoted && census.hyphens + census.humps > 0));
    if (!quoted && joints + census.humps == 0)
        return shapes | ending_shape(word, &census);
    unsigned name = name_shape(word, is_identifier, context);
    return shapes | name | (name && joints + census.humps > 0 ? SHAPE_BIT(SHAPE_COMPOUND) : 0);
}
