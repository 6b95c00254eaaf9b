#include "policy/report/catalogue.h"

#include "proto/base/alloc.h"

#define TEXT_WIDTH 80
#define MARKDOWN_WIDTH 100
#define LONGEST_ID 64
#define MOST_TYPOS 3

static size_t edit_distance(const char *typed, const char *id)
{
    size_t row[LONGEST_ID + 1], length = strnlen(id, LONGEST_ID);

    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; typed[i] && i < LONGEST_ID; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (typed[i] != id[j - 1]);
            size_t shifted = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replaced < shifted ? replaced : shifted;
        }
    }
    return row[length];
}

static const char *without_family(const char *id)
{
    const char *slash = strchr(id, '/');
    return slash ? slash + 1 : id;
}

static bool is_near(const char *typed, const char *id)
{
    return (strlen(typed) > 2 && strstr(id, typed)) || edit_distance(typed, id) <= MOST_TYPOS ||
           edit_distance(without_family(typed), without_family(id)) < MOST_TYPOS;
}

int catalogue_find(const char *id, const struct rule **ret, struct error *err)
{
    scoped_free char *typed = str_lower(xstrdup(id));
    scoped_strlist struct strlist near = { 0 };

    for (const struct rule *rule = rules; rule < rules + RULE_COUNT; rule++) {
        if (str_eq(rule->id, id)) {
            *ret = rule;
            return 0;
        }
        if (is_near(typed, rule->id))
            strlist_add(&near, rule->id);
    }
    if (near.count == 0)
        return failure(err, ENOENT, "unknown rule '%s': mcpassay rules lists them all", id);
    scoped_free char *names = strlist_join(&near, " or ");
    return failure(err, ENOENT, "unknown rule '%s': did you mean %s?", id, names);
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const struct rule *)a)->id, ((const struct rule *)b)->id);
}

static struct rule *sorted_rules(void)
{
    struct rule *sorted = memcpy(xmalloc(sizeof rules), rules, sizeof rules);
    qsort(sorted, RULE_COUNT, sizeof *sorted, compare_ids);
    return sorted;
}

static void add_wrapped(struct buf *out, const char *text, const char *indent, size_t width)
{
    struct slice rest = slice_str(text), word;

    for (size_t column = 0; slice_split(&rest, ' ', &word); column += word.len) {
        if (column > 0 && column + 1 + word.len > width) {
            buf_printf(out, "\n%s", indent);
            column = strlen(indent);
        } else if (column > 0) {
            buf_add_char(out, ' ');
            column++;
        }
        buf_add_slice(out, word);
    }
    buf_add_char(out, '\n');
}

static void add_account(struct buf *out, const struct rule *rule, size_t width)
{
    add_wrapped(out, rule->explanation, "", width);
    buf_add_char(out, '\n');
    for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++) {
        if (!rule->fix[severity])
            continue;
        scoped_free char *line =
            xformat("- If %s: %s", severity_name(severity), rule->fix[severity]);
        add_wrapped(out, line, "  ", width);
    }
}

static void put_rule(cJSON *item, const struct rule *rule)
{
    json_put_string(item, "id", rule->id);
    json_put_string(item, "severity", severity_name(rule->severity));
    json_put_string(item, "summary", rule->summary);
    json_put_string(item, "explanation", rule->explanation);
    json_put_string(item, "fix", rule_fix(rule, rule->severity));
    cJSON *fixes = json_put_object(item, "fixBySeverity");
    for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++)
        if (rule->fix[severity])
            json_put_string(fixes, severity_name(severity), rule->fix[severity]);
}

void catalogue_write(struct buf *out, enum report_format format)
{
    scoped_free struct rule *sorted = sorted_rules();

    if (format == REPORT_JSON) {
        scoped_json cJSON *all = json_new_object();
        cJSON *items = json_put_array(all, "rules");
        for (size_t i = 0; i < RULE_COUNT; i++)
            put_rule(json_put_object(items, NULL), &sorted[i]);
        json_print(out, all, JSON_INDENTED);
        buf_add_char(out, '\n');
        return;
    }
    for (size_t i = 0; i < RULE_COUNT; i++)
        buf_printf(out, "%-28s %-9s %s\n", sorted[i].id, severity_name(sorted[i].severity),
                   sorted[i].summary);
}

void catalogue_write_rule(struct buf *out, const struct rule *rule, enum report_format format)
{
    if (format == REPORT_JSON) {
        scoped_json cJSON *item = json_new_object();
        put_rule(item, rule);
        json_print(out, item, JSON_INDENTED);
        buf_add_char(out, '\n');
        return;
    }
    buf_printf(out, "%s (%s)\n%s.\n\n", rule->id, severity_name(rule->severity), rule->summary);
    add_account(out, rule, TEXT_WIDTH);
}

static void add_section(struct buf *out, const struct rule *rule)
{
    buf_printf(out, "## %s\n\n%s (%s).\n\n", rule->id, rule->summary,
               severity_name(rule->severity));
    add_account(out, rule, MARKDOWN_WIDTH);
}

void catalogue_write_markdown(struct buf *out, const struct rule *only)
{
    if (only) {
        add_section(out, only);
        return;
    }
    scoped_free struct rule *sorted = sorted_rules();
    buf_add_str(out,
                "<!-- Made from policy/rules.c by: mcpassay rules --format markdown -->\n"
                "# Rules\n\n"
                "Critical and warning findings fail an audit; low and info ones don't. A rule's "
                "usual severity is given\nhere. [judging.md](internals/judging.md) says how the "
                "rules decide.\n\n"
                "| Rule | Severity | Fires when |\n|---|---|---|\n");
    for (size_t i = 0; i < RULE_COUNT; i++)
        buf_printf(out, "| `%s` | %s | %s |\n", sorted[i].id, severity_name(sorted[i].severity),
                   sorted[i].summary);
    for (size_t i = 0; i < RULE_COUNT; i++) {
        buf_add_char(out, '\n');
        add_section(out, &sorted[i]);
    }
}
