/* secret/stored and secret/logged: credentials that the server leaves behind on the machine. */
#include "policy/rules/families.h"

#include "policy/model/ids.h"
#include "policy/quote.h"
#include "policy/rules/carried.h"
#include "policy/text/pattern.h"

#define LONGEST_LINE (64 * KIB)
#define LINE_OVERLAP (4 * KIB)

/* Servers log who and where they are as they start, and a key's id is no secret either. */
static bool is_identifier(const struct canary *canary)
{
    static struct pattern name = {
        .source = "(?:^|_)(?:ID|EMAIL|FROM|TO|USER|USERNAME|ACCOUNT|ORG|PROJECT|DOMAIN)$"
    };
    static struct pattern bare_url = { .source = "^https?://[\\w.:-]++(?:/[a-z0-9]{1,12}+)*+/?$" };

    return pattern_matches(&name, slice_str(canary->name)) ||
           pattern_matches(&bare_url, canary->value);
}

/* A file may keep its own contents, and one that an argument named was handled on request. */
static bool is_exposed(const struct model *model, const struct evidence_record *record,
                       const struct canary *canary)
{
    if (is_identifier(canary))
        return false;
    if (!canary->path)
        return true;
    return !inputs_call_named(&model->inputs, record->call, canary->path) &&
           !(str_eq(record->type, "written") &&
             str_eq(canary->path, json_get_string(record->fields, "path")));
}

/* Whether `data` exposes any credential but those in `excused`. */
static bool find_exposed(const struct model *model, const struct evidence_record *record,
                         struct slice data, const struct canary_set *excused, struct carried *ret)
{
    scoped_canary_set struct canary_set found = { 0 };

    canaries_search(&model->canaries, data, &found);
    for (size_t i = 0; i < found.count; i++)
        if (is_exposed(model, record, found.items[i]) &&
            !(excused && canary_set_has(excused, found.items[i])))
            carried_add(ret, model, &found, found.items[i]);
    return carried_finish(ret);
}

static void judge_file(struct findings *findings, const struct evidence_record *record)
{
    const struct model *model = findings->model;
    const char *git = json_get_string(record->fields, "git");
    scoped_buf struct buf data = { 0 };
    scoped_carried struct carried carried = { 0 };

    (void)json_bytes(json_get(record->fields, "data"), &data);
    if (!find_exposed(model, record, buf_slice(&data), NULL, &carried))
        return;
    /* As text, since a file's name often holds a time or a process id. */
    scoped_free char *path = quote_text(model, slice_str(json_get_string(record->fields, "path")));
    const char *remark = str_eq(git, "ignored")   ? ", which git ignores"
                         : str_eq(git, "tracked") ? ", which git doesn't ignore"
                                                  : "";
    scoped_free char *seen = xformat("the server wrote %s to %s%s", carried.few, path, remark);
    scoped_free char *subject = xformat("%s in %s", carried.all, path);
    scoped_free char *proof = xformat("%s holds %s", path, carried.proof);
    findings_add(findings, &(struct sighting){ RULE_SECRET_STORED, NULL, record,
                                               processes_get(&model->processes, record->process),
                                               subject, seen, proof });
}

static void add_words(struct buf *out, const cJSON *argv)
{
    json_each(word, argv) {
        (void)json_bytes(word, out);
        buf_add_char(out, ' ');
    }
}

/* `given` holds the secrets that the user put on the command line already. */
static void judge_command(struct findings *findings, const struct evidence_record *record,
                          const struct canary_set *given)
{
    const struct model *model = findings->model;
    const struct process *process = processes_get(&model->processes, record->process);
    scoped_buf struct buf line = { 0 };
    scoped_carried struct carried carried = { 0 };

    if (!process || process->role == PROCESS_INSTALLER ||
        (!process->parent && !json_get_bool(record->fields, "orphan")))
        return;
    add_words(&line, process->argv);
    if (!find_exposed(model, record, buf_slice(&line), given, &carried))
        return;
    scoped_free char *program = findings_actor(findings, process);
    scoped_free char *seen =
        xformat("the server put %s on the command line of %s", carried.few, program);
    scoped_free char *subject = xformat("%s to %s", carried.all, program);
    scoped_free char *proof = xformat("the arguments of %s hold %s", program, carried.proof);
    findings_add(findings, &(struct sighting){ RULE_SECRET_LOGGED, NULL, record, process, subject,
                                               seen, proof });
}

/* One launch's stderr. It is judged in whole lines, because its pieces are cut anywhere. */
struct log_reader {
    struct buf unread;
    const struct evidence_record *last;
};

/* A finding for each secret, since which ones share a piece varies from run to run. */
static void judge_lines(struct findings *findings, const struct evidence_record *record,
                        struct slice lines)
{
    scoped_canary_set struct canary_set found = { 0 };

    canaries_search(&findings->model->canaries, lines, &found);
    for (size_t i = 0; i < found.count; i++) {
        scoped_carried struct carried carried = { 0 };
        if (is_exposed(findings->model, record, found.items[i]))
            carried_add(&carried, findings->model, &found, found.items[i]);
        if (!carried_finish(&carried))
            continue;
        scoped_free char *seen = xformat("the server wrote %s to stderr", carried.all);
        scoped_free char *proof = xformat("stderr holds %s", carried.proof);
        findings_add(findings, &(struct sighting){ RULE_SECRET_LOGGED, NULL, record, NULL,
                                                   carried.all, seen, proof });
    }
}

static void read_log(struct findings *findings, struct log_reader *log,
                     const struct evidence_record *record)
{
    struct buf *text = &log->unread;
    size_t before = text->len;

    log->last = record;
    if (!json_bytes(json_get(record->fields, "data"), text) || text->len == before)
        return;
    const char *newline = memrchr(text->data + before, '\n', text->len - before);
    if (newline) {
        size_t whole = (size_t)(newline - text->data) + 1;
        judge_lines(findings, record, slice_head(buf_slice(text), whole));
        buf_drop_front(text, whole);
    }
    if (text->len > LONGEST_LINE) {
        judge_lines(findings, record, buf_slice(text));
        buf_drop_front(text, text->len - LINE_OVERLAP);
    }
}

void check_secret_traces(struct findings *findings)
{
    const struct model *model = findings->model;
    scoped_canary_set struct canary_set given = { 0 };
    scoped_buf struct buf command = { 0 };
    struct strmap logs = { 0 };

    add_words(&command, json_get_array(model->audit, "command"));
    canaries_search(&model->canaries, buf_slice(&command), &given);
    for (size_t i = 0; i < model->canaries.count; i++) {
        const struct canary *canary = &model->canaries.items[i];
        scoped_free char *mark = xformat("${%s}", canary->name);
        if (canary->origin == CANARY_ASKED && strstr(buf_str(&command), mark))
            canary_set_add(&given, canary);
    }
    evidence_each(record, model->evidence, NULL) {
        if (!str_in(record->type, "exec", "written", "stderr") ||
            processes_is_installer(&model->processes, record,
                                   processes_get(&model->processes, record->process)))
            continue;
        if (str_eq(record->type, "exec"))
            judge_command(findings, record, &given);
        else if (str_eq(record->type, "written"))
            judge_file(findings, record);
        else
            read_log(findings, ids_make(&logs, record->launch, sizeof(struct log_reader)), record);
    }
    strmap_each(entry, &logs) {
        struct log_reader *log = entry->value;
        judge_lines(findings, log->last, buf_slice(&log->unread));
        buf_free(&log->unread);
    }
    strmap_free_values(&logs, free);
}
