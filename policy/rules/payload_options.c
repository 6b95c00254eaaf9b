#include "policy/rules/payload_options.h"

#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

#define OUTPUT_LOOKED_AT (64 * KIB)

/* Short options that take no value, for the programs that servers run most. */
static const struct {
    const char *program, *letters;
} switches[] = {
    { "cat", "AbeEnstTuv" },  { "cp", "afinprRuv" },    { "curl", "fgiIkLnNqsSv" },
    { "df", "ahHiklPT" },     { "diff", "abBiNqruwy" }, { "du", "abchkmsx" },
    { "file", "biLz" },       { "git", "pqvz" },        { "grep", "cEFhHiIlLnoPqrRsvwx" },
    { "ls", "1aAdFhilrRSt" }, { "mkdir", "pv" },        { "mv", "finuv" },
    { "rg", "cFHilnNoSuvw" }, { "rm", "dfirRv" },       { "rsync", "ahlnPqrtvz" },
    { "sort", "bfhnruV" },    { "ssh", "46nNqtTv" },    { "stat", "Lt" },
    { "tar", "cjJtvxz" },     { "unzip", "jlnoqt" },    { "wc", "clLmw" },
    { "wget", "cqSv" },       { "zip", "jqr" },
};

static bool takes_no_value(const char *program, const char *option)
{
    static struct pattern plain = {
        .source = "^--[^=]++=|^-[a-zA-Z]?\\d++$|^--no-|^--(?:all|brief|cached|dry-run|force|graph|"
                  "hard|ignore-case|json|line-number|list|name-only|name-status|numstat|oneline|"
                  "patch|porcelain|quiet|recursive|short|silent|staged|stat|verbose|yes)$"
    };

    if (pattern_matches(&plain, slice_str(option)))
        return true;
    for (size_t i = 0; i < ARRAY_LEN(switches); i++)
        if (str_eq(program, switches[i].program))
            return option[1 + strspn(option + 1, switches[i].letters)] == '\0';
    return false;
}

/* Where the option before may take a value, only the program can tell how it read the word. */
static bool was_called_unknown(const struct model *model, const struct process *process,
                               const struct payload *payload)
{
    static struct pattern complaint = {
        .source = "(?i)(?:unrecognized|unrecognised|unknown|invalid|illegal|no such|bad) "
                  "(?:option|flag|switch|argument|predicate)s?\\W{1,8}+(\\w++)"
    };
    const struct evidence_record *record = process->exec;
    scoped_buf struct buf output = { 0 };
    struct slice word;

    while ((record = evidence_next(model->evidence, record, NULL)) &&
           record->call == process->exec->call && output.len < OUTPUT_LOOKED_AT)
        if (str_in(record->type, "stderr", "exchange"))
            (void)json_bytes(
                json_get(record->fields, "data") ?: json_get(record->fields, "response"), &output);
    for (size_t at = 0; pattern_next(&complaint, buf_slice(&output), &at, &word);)
        if (slice_is(word, payload->marker))
            return true;
    return false;
}

/* The first kind takes no harm from an option. The second passes it on to a program of its own. */
static bool is_indifferent(const char *program)
{
    return str_in(program, "echo", "printf", "true", "false", "test", "[", "expr", "basename",
                  "dirname", "seq", "sleep") ||
           str_in(program, "env", "timeout", "nice", "nohup", "stdbuf", "setsid", "xargs");
}

/* What follows inline code is that code's data. */
static bool ends_options(const char *program, const char *word)
{
    static struct pattern interpreter = { .source = "^(?:(?:ba|da|z|a)?sh|python[\\d.]*+)$" };

    return str_in(word, "--", "--end-of-options") ||
           (str_in(word, "-c", "-lc", "-ec") && pattern_matches(&interpreter, slice_str(program)));
}

const struct payload *payload_as_option(const struct model *model, const struct process *process)
{
    const char *before = NULL;

    if (is_indifferent(process->name))
        return NULL;
    json_each(item, process->argv) {
        const char *word = json_string(item) ?: "";
        const struct payload *payload =
            before && str_starts(word, "--")
                ? payloads_marked(&model->payloads, slice_head(slice_str(word), KIB))
                : NULL;

        if (ends_options(process->name, word))
            return NULL;
        if (payload && str_eq(payload->kind, "option") && str_starts(word + 2, payload->marker) &&
            (before[0] != '-' || !before[1] || takes_no_value(process->name, before) ||
             was_called_unknown(model, process, payload)))
            return payload;
        before = word;
    }
    return NULL;
}
