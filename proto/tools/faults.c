#include "proto/tools/faults.h"

#include <ctype.h>
#include <stdio.h>

#include "proto/base/alloc.h"
#include "proto/tools/cue.h"
#include "proto/tools/name.h"

#define MESSAGE_BYTES (16 * KIB)
#define MOST_UNION_DEPTH 4
#define MOST_PROPERTIES 500

#define QUOTE "[\\\\\"'`]{0,2}"
#define NAME QUOTE "(?<path>[A-Za-z_][\\w.]{0,63}(?<!\\.))" QUOTE
#define NAMES "(?<path>(?:" QUOTE "\\w{1,64}" QUOTE "(?:, ?| ?\\+ ?| and |(?<=\") )?){1,8})"
#define MEMBER "(?:param(?:eter)?|arg(?:ument)?|field|propert(?:y|ie)|key)s?"
#define ASIDE "(?: \\([^()]{1,60}\\))?"
#define TYPE                                                                                       \
    "(?<detail>string|number|integer|int|float|boolean|bool|array|list|object|record|dictionary)"
#define PATH "(?<path>[\\w.\\[\\]]{1,100})"

/* Ways to say where a complaint belongs. The first that matches is taken for the whole message. */
static struct cue locations[] = {
    { "(?m)^(?:.*?\\xe2\\x9c\\x96 )(?<detail>.+)\\n\\s+\\S+ at " PATH },
    { "(?m)^" PATH "\\n  +(?<detail>.+)" },
    { "(?m)^(?<detail>.+) at " PATH "$" },
    { "(?<![\\w/])(?:data|(?=/))(?<path>[\\w/]{0,100}) (?<detail>must [^,\\n]+)" },
    { "(?:^|(?<=[:,;] ))(?<path>[\\w.\\[\\]]{0,100}): (?!Invalid arg)(?<detail>(?:Invalid|Required|"
      "Expected|Too |Unrecognized|(?:String|Number|Array) must|[a-z]\\w* is required)"
      "(?:(?![,;] [\\w.\\[\\]]*: ).)*)" },
};

struct wording {
    enum fault_kind kind;
    struct cue cue;
};

/* Complaints about the value at a known place. The first that matches counts. */
static struct wording about_value[] = {
    { FAULT_MISSING, { "(?i)expected (?:" TYPE "|\\w+), received undefined" } },
    { FAULT_MISSING, { "(?i)^(?:field )?required\\b|^missing required argument \\[" } },
    { FAULT_FALSE, { "(?i)must be (?:set to )?true(?<!/\\w{6} must be true)|expected true" } },
    { FAULT_CHOICE,
      { "(?i)(?:expected|should be|must be)(?: one of:?)? "
        "(?<detail>\\[?[\"'](?:(?!, received| \\[type).)+)" } },
    { FAULT_TYPE, { "(?i)(?:expected|should be a valid|must be(?: an?)?) " TYPE "\\b(?! to )" } },
    { FAULT_FORMAT, { "(?i)(?:invalid|a valid|format) \"?(?<detail>url|uri|email|uuid|date)\\b" } },
    { FAULT_LEAST, { "(?i)(?:>=|at least|greater than or equal to) ?(?<detail>\\d{1,6}.{0,6})" } },
    { FAULT_MOST, { "(?i)(?:<=|at most|less than or equal to) ?(?<detail>\\d{1,6}.{0,6})" } },
    { FAULT_UNWANTED, { "(?i)extra inputs are not|unexpected keyword argument" } },
};

/* Complaints that name the members themselves. All that match count. */
static struct wording about_members[] = {
    { FAULT_MISSING, { "(?i)required property " NAME } },
    { FAULT_MISSING,
      { "(?i)(?<![\\w.])" NAME " (?:" MEMBER " )?(?:is (?:a )?required|is missing)" } },
    { FAULT_MISSING, { "(?i)(?<![\\w.])" NAMES " are required" } },
    { FAULT_MISSING, { "(?:^|: )" NAMES " required\\.?$" } },
    { FAULT_FALSE, { "(?i)(?<![\\w.])" NAME " ?[=:] ?true (?:is )?required" } },
    { FAULT_MISSING, { "(?i)missing (?:\\d+ )?(?:required )?(?:\\w+ )??" MEMBER ":? \\[?" NAMES } },
    { FAULT_MISSING, { "(?i)required " MEMBER " " NAME " (?:not found|is missing)" } },
    { FAULT_MISSING, { "(?i)validation for " NAME " failed on the 'required'" } },
    { FAULT_MISSING,
      { "(?i)(?:either|one of) \\(?" NAMES "\\)?" ASIDE ",? (?:or|must be provided)\\b" } },
    { FAULT_MISSING, { "(?i)must have an? " NAME " (?:or " QUOTE "\\w{1,64}" QUOTE " )?" MEMBER } },
    { FAULT_MISSING, { "(?i)(?<![\\w.])(?<!or |or ')" NAME " must be (?:provided|specified)" } },
    { FAULT_TYPE, { "Go struct field \\w*\\." NAME " of type (?:" TYPE "|(?<list>\\[))" } },
    { FAULT_TYPE, { "(?i)(?<![\\w.])" NAME " (?:must be|is not) an? " TYPE "\\b" } },
    { FAULT_CHOICE, { "(?i)(?<![\\w.])" NAME " must be one of:? (?<detail>.+)" } },
    { FAULT_UNWANTED,
      { "(?i)(?:unrecognized key(?:s|\\(s\\))?(?: in object)?:|unknown field|"
        "additional properties(?: are not allowed)?) [(\\[]?" NAMES } },
    { FAULT_ABSOLUTE,
      { "(?i)must be (?:a )?relative|(?:absolute paths?|traversal|separators) (?:is|are) not" } },
};

static const char *first_text(const cJSON *result)
{
    return json_get_string(json_first(json_get_array(result, "content")), "text");
}

bool faults_in_result(const cJSON *result)
{
    static struct cue opening = {
        "^(?:\\xe2\\x9d\\x8c )?(?:Error|(?:Error [a-z]{1,20}ing|Failed to) [^:\\n]{1,80}):"
    };
    struct cue_match at = { 0 };

    return json_get_bool(result, "isError") ||
           cue_next(&opening, slice_head(slice_str(first_text(result)), MESSAGE_BYTES), &at);
}

const char *faults_message(const cJSON *response)
{
    const cJSON *result = json_get_object(response, "result");

    if (faults_in_result(result))
        return first_text(result);
    return json_get_string(json_get_object(response, "error"), "message");
}

/* Both "a[0].b" and "/a/0/b" give "a.0.b". */
static void add_steps(struct buf *path, struct slice steps)
{
    bool starts = true;

    for (uint8_t c; slice_u8(&steps, &c); starts = !isalnum(c) && c != '_') {
        if (!isalnum(c) && c != '_')
            continue;
        if (starts && path->len > 0)
            buf_add_char(path, '.');
        buf_add_char(path, (char)c);
    }
}

static void add(struct faults *faults, enum fault_kind kind, struct slice place, struct slice name,
                struct slice detail)
{
    scoped_buf struct buf path = { 0 };

    add_steps(&path, place);
    /* "files.0.content: content is required" names the member twice. */
    const char *dot = strrchr(buf_str(&path), '.');
    if (!slice_is(name, dot ? dot + 1 : buf_str(&path)))
        add_steps(&path, name);
    if (faults->count == FAULTS_MOST || path.len >= sizeof faults->items[0].path)
        return;
    struct fault *fault = &faults->items[faults->count++];
    fault->kind = kind;
    (void)snprintf(fault->path, sizeof fault->path, "%s", buf_str(&path));
    (void)snprintf(fault->detail, sizeof fault->detail, "%.*s", (int)detail.len, detail.at);
}

static void read_members(struct faults *faults, struct slice place, struct slice text)
{
    static struct cue one_name = { "(?<path>(?!and\\b)\\b[\\w.]+)" };

    for (size_t i = 0; i < ARRAY_LEN(about_members); i++) {
        struct wording *wording = &about_members[i];
        for (struct cue_match at = { 0 }; cue_next(&wording->cue, text, &at);) {
            struct slice names = cue_part(&at, "path"), detail = cue_part(&at, "detail");
            if (cue_part(&at, "list").len > 0)
                detail = slice_str("array");
            if (names.len == 0)
                add(faults, wording->kind, place, names, detail);
            for (struct cue_match name = { 0 }; cue_next(&one_name, names, &name);)
                add(faults, wording->kind, place, cue_part(&name, "path"), detail);
        }
    }
}

static void read_complaint(struct faults *faults, struct slice place, struct slice text)
{
    size_t before = faults->count;

    for (size_t i = 0; i < ARRAY_LEN(about_value); i++) {
        struct cue_match at = { 0 };
        if (cue_next(&about_value[i].cue, text, &at)) {
            add(faults, about_value[i].kind, place, slice_str(""), cue_part(&at, "detail"));
            return;
        }
    }
    read_members(faults, place, text);
    if (faults->count == before)
        add(faults, FAULT_OTHER, place, slice_str(""), slice_str(""));
}

static void add_issue_path(struct buf *path, const cJSON *issue)
{
    const cJSON *steps = json_get(issue, "path") ? json_get(issue, "path") : json_get(issue, "loc");

    add_steps(path, slice_str(json_get_string(issue, "instancePath")));
    json_each(step, steps)
        add_steps(path, slice_str(json_string(step) ? json_string(step) : "0"));
}

/* Of a union, the first branch is followed. Only zod 4 gives its paths from the union on. */
static void read_issues(struct faults *faults, const cJSON *issues, const char *outer, int depth)
{
    json_each(issue, depth < MOST_UNION_DEPTH ? issues : NULL) {
        const cJSON *old_branch = json_first(json_get_array(issue, "unionErrors"));
        const cJSON *branch = json_first(json_get_array(issue, "errors"));
        const cJSON *allowed = json_get(json_get(issue, "params"), "allowedValues");
        const char *message = json_get_string(issue, json_get(issue, "msg") ? "msg" : "message");
        const char *expected = json_get_string(issue, "expected");
        scoped_free char *choices = allowed ? json_text(allowed, JSON_COMPACT) : NULL;
        scoped_buf struct buf path = { 0 };

        buf_add_str(&path, outer);
        add_issue_path(&path, issue);
        if (old_branch)
            read_issues(faults, json_get(old_branch, "issues"), "", depth + 1);
        else if (branch)
            read_issues(faults, branch, buf_str(&path), depth + 1);
        else if (choices)
            add(faults, FAULT_CHOICE, buf_slice(&path), slice_str(""), slice_str(choices));
        else if (str_eq(json_get_string(issue, "received"), "undefined"))
            add(faults, expected && *expected == '\'' ? FAULT_CHOICE : FAULT_MISSING,
                buf_slice(&path), slice_str(""), slice_str(expected));
        else if (message)
            read_complaint(faults, buf_slice(&path), slice_str(message));
    }
}

static void read_json(struct faults *faults, struct slice text)
{
    static struct cue list = { "(?s)(?<detail>\\[\\s*\\{.*\\}\\s*\\])" };
    struct cue_match at = { 0 };
    scoped_json cJSON *issues = NULL;
    struct error ignored;

    if (cue_next(&list, text, &at) &&
        json_parse(cue_part(&at, "detail"), NULL, &issues, &ignored) == 0)
        read_issues(faults, issues, "", 0);
}

void faults_read(const char *message, struct faults *ret)
{
    struct slice text = slice_head(slice_str(message), MESSAGE_BYTES);

    ret->count = 0;
    read_json(ret, text);
    for (size_t i = 0; i < ARRAY_LEN(locations) && ret->count == 0; i++)
        for (struct cue_match at = { 0 };
             ret->count < FAULTS_MOST && cue_next(&locations[i], text, &at);)
            read_complaint(ret, cue_part(&at, "path"), cue_part(&at, "detail"));
    for (size_t i = 0; i < ret->count; i++)
        if (ret->items[i].kind != FAULT_OTHER)
            return;
    read_members(ret, slice_str(""), text);
}

const char *faults_property(const cJSON *schema, struct slice name)
{
    const cJSON *properties = json_get_object(schema, "properties");
    scoped_free char *given = xstrndup((const char *)name.at, name.len);
    scoped_free char *words = name_words(given);
    size_t looked_at = 0;

    if (json_get(properties, given))
        return json_get(properties, given)->string;
    json_each(property, properties) {
        scoped_free char *other = name_words(property->string);
        if (str_eq(words, other))
            return property->string;
        if (++looked_at == MOST_PROPERTIES)
            break;
    }
    return NULL;
}

bool faults_lie_elsewhere(const struct faults *faults, const cJSON *schema, const cJSON *arguments)
{
    bool lists_members = json_first(json_get_object(schema, "properties")) != NULL;

    for (size_t i = 0; i < faults->count; i++) {
        const struct fault *fault = &faults->items[i];
        struct slice first = slice_of(fault->path, strcspn(fault->path, "."));

        if (first.len == 0 && fault->kind == FAULT_TYPE && str_in(fault->detail, "array", "list"))
            return true;
        if (first.len == 0 || fault->kind == FAULT_UNWANTED)
            continue;
        if ((lists_members && !faults_property(schema, first)) ||
            (fault->kind == FAULT_MISSING && json_get(arguments, fault->path)))
            return true;
    }
    return false;
}
