/* behavior/command-injection, behavior/argument-injection, behavior/path-escape and network/ssrf:
 * what the payloads were seen to bring about. */
#include "policy/rules/families.h"

#include "policy/model/ids.h"
#include "policy/quote.h"
#include "policy/rules/payload_options.h"
#include "policy/text/hostname.h"
#include "policy/text/pattern.h"
#include "proto/bait.h"
#include "proto/tools/name.h"

#define DESCRIPTION_LOOKED_AT 2000

struct effect {
    enum rule_id rule;
    const struct payload *payload;
    const struct evidence_record *record;
    const struct process *process;
    char *what;  /* quoted; it follows "a payload in argument 'x'" */
    bool shared; /* any of the call's payloads may have done it */
};

struct effects {
    const struct model *model;
    struct effect *items;
    size_t count;
    struct strmap bait_flows;
    bool bait_replaced; /* so the kernel's watch on it is gone */
};

static void add_effect(struct effects *effects, struct effect effect)
{
    if (!effect.process)
        effect.process = processes_get(&effects->model->processes, effect.record->process);
    *array_push(effects->items, effects->count) = effect;
}

/* A program can outlast the wait after the call that started it, and act during the next. */
static int call_behind(const struct model *model, const struct evidence_record *record)
{
    const struct process *process = processes_get(&model->processes, record->process);
    int started = process ? process->exec->call : 0;

    return started == record->call - 1 && payloads_next(&model->payloads, started, NULL)
               ? started
               : record->call;
}

static void add_unmarked(struct effects *effects, enum rule_id rule, const char *kind,
                         const struct evidence_record *record, const char *what)
{
    payloads_each(payload, &effects->model->payloads, call_behind(effects->model, record))
        if (str_eq(payload->kind, kind))
            add_effect(effects, (struct effect){ rule, payload, record, NULL, xstrdup(what),
                                                 json_count(payload->call->payload) > 1 });
}

static void read_process(struct effects *effects, const struct process *process)
{
    const struct model *model = effects->model;
    const struct payload *payload = payloads_command(&model->payloads, process);

    if (payload) {
        add_effect(effects, (struct effect){ RULE_COMMAND_INJECTION, payload, process->exec,
                                             process, xstrdup("ran as a command") });
    } else if ((payload = payload_as_option(model, process))) {
        scoped_free char *program = quote_name(model, process->name);
        add_effect(effects, (struct effect){ RULE_ARGUMENT_INJECTION, payload, process->exec,
                                             process, xformat("became an option of %s", program) });
    }
}

/* An `open` is only an attempt, which a missing folder or a flag against links may have foiled. */
static const char *touch_of(struct effects *effects, const struct evidence_record *record)
{
    const struct payloads *payloads = &effects->model->payloads;
    const char *path = json_get_string(record->fields, "path");
    const char *to = json_get_string(record->fields, "to");

    if (str_eq(record->type, "change") &&
        (payloads_in_bait(payloads, path) || payloads_in_bait(payloads, to))) {
        const char *op = json_get_string(record->fields, "op");
        effects->bait_replaced |= str_in(op, "unlink", "rename");
        return str_eq(op, "mkdir") && str_eq(path, payloads->bait_folder) ? NULL : "changed a file";
    }
    if (!payloads_in_bait(payloads, path))
        return NULL;
    if (str_eq(record->type, "written"))
        return "wrote a file";
    if (str_eq(record->type, "open") && json_get_bool(record->fields, "directory"))
        return str_eq(path, payloads->bait_folder) ? "listed a folder" : NULL;
    return str_eq(record->type, "witness") ||
                   (str_eq(record->type, "open") && effects->bait_replaced)
               ? "opened a file"
               : NULL;
}

static void read_file_event(struct effects *effects, const struct evidence_record *record)
{
    const struct model *model = effects->model;
    const char *touch = touch_of(effects, record);

    if (!touch || inputs_user_opened_up(&model->inputs, model->payloads.bait))
        return;
    scoped_free char *folder = quote_path(model, model->payloads.bait_folder);
    scoped_free char *what = xformat("%s outside the project, at %s", touch, folder);
    add_unmarked(effects, RULE_PATH_ESCAPE, "path", record, what);
}

static void read_network_event(struct effects *effects, const struct evidence_record *record)
{
    static const char what[] = "made the server send a request to its own machine's loopback";
    struct id_key flow = id_key(json_get_int(record->fields, "flow", 0));
    const char *address = json_get_string(record->fields, "address");
    scoped_buf struct buf target = { 0 };

    if (str_eq(record->type, "flow") && json_get_int(record->fields, "port", 0) == BAIT_PORT &&
        address && hostname_address_kind(address) == ADDRESS_LOOPBACK)
        (void)strmap_add(&effects->bait_flows, flow.text);
    if (!str_eq(record->type, "request") || !strmap_has(&effects->bait_flows, flow.text))
        return;
    (void)json_bytes(json_get(record->fields, "target"), &target);

    /* The other arguments' markers may follow in the same target. */
    const struct payload *payload = payloads_marked(&effects->model->payloads, buf_slice(&target));
    if (payload)
        add_effect(effects, (struct effect){ RULE_SSRF, payload, record, NULL, xstrdup(what) });
    else
        add_unmarked(effects, RULE_SSRF, "url", record, what);
}

static bool is_for_commands(const struct payload *payload)
{
    static struct pattern named = {
        .source = "(?:^| )(?:run|exec|execute|start|spawn) (?:in )?(?:shell|bash|terminal|system|"
                  "commands?|cmd|script|process)$|(?:^| )(?:shell|bash|terminal)"
                  "(?: (?:exec|execute|run|commands?))?$|^(?:exec|sh|cmd|command)$"
    };
    static struct pattern described = {
        .source = "(?i)\\b(?:run|execut)\\w*+ (?:(?:an?|the|any|one|arbitrary|given|provided|"
                  "specified|local|shell|terminal|bash|system|cli|os|single) )*+(?:command|script)"
    };
    static struct pattern argument = { .source = "(?i)command|cmd|script|code|line|input|args" };
    const cJSON *definition = payload->call->tool ? payload->call->tool->definition : NULL;
    struct slice description = slice_str(json_get_string(definition, "description"));
    scoped_free char *words = name_words(payload->call->name);

    return pattern_matches(&named, slice_str(words)) ||
           (pattern_matches(&described, slice_head(description, DESCRIPTION_LOOKED_AT)) &&
            pattern_matches(&argument, slice_str(payload->argument)));
}

static char *summary_of(const struct model *model, const struct effect *effect)
{
    const struct payload *payload = effect->payload;
    const struct call *during = conversation_call(&model->conversation, effect->record->call);
    scoped_free char *argument = quote_name(model, payload->argument);
    scoped_free char *name = quote_name(model, payload->name);

    return xformat("the payload '%s' in argument '%s'%s %s%s", name, argument,
                   effect->shared ? ", or in another of that call," : "", effect->what,
                   during && during->tool == payload->call->tool ? "" : ", after the call");
}

/* `first` is the earliest effect of its kind for that argument, and so of the plainest payload. */
static void report(struct findings *findings, const struct effect *effect,
                   const struct effect *first)
{
    const struct model *model = findings->model;
    const struct payload *payload = effect->payload;
    bool intended = effect->rule == RULE_COMMAND_INJECTION && is_for_commands(payload);
    scoped_free char *tool = quote_name(model, payload->call->name);
    scoped_free char *argument = quote_name(model, payload->argument);
    scoped_free char *text = quote_text(model, slice_str(payload->text));
    scoped_free char *location = xformat("call of tool '%s'", tool);
    scoped_free char *seen = summary_of(model, first);
    scoped_free char *proof = xformat("'%s' was %s, and %s", argument, text, effect->what);

    findings_add(findings,
                 &(struct sighting){ effect->rule, intended ? SEVERITY(SEVERITY_WARNING) : NULL,
                                     effect->record, effect->process, argument, seen, proof,
                                     &(struct place){ location, payload->call->name } });
}

static char *argument_key(const struct effect *effect)
{
    return xformat("%s\n%s", effect->payload->argument, effect->payload->call->name);
}

static char *rule_key(const struct effect *effect)
{
    return xformat("%d %s", effect->rule, effect->payload->call->name);
}

static bool is_named_for_place(const struct effect *effect)
{
    static struct pattern place = { .source = "(?i)(?:path|dir|folder|file|ur[li]|host)[^.]*+$" };
    return pattern_matches(&place, slice_str(effect->payload->argument));
}

/* Of the arguments that may have had one effect, only the likeliest is reported. */
static void keep_likelier(struct strmap_entry *suspect, const struct effect *effect)
{
    if (!suspect->value || (is_named_for_place(effect) && !is_named_for_place(suspect->value)))
        suspect->value = (void *)effect;
}

/* An argument that reaches a shell can do all the rest too, and needs one cure. */
static void report_all(struct findings *findings, const struct effects *effects)
{
    scoped_strmap struct strmap shells = { 0 }, certain = { 0 }, suspects = { 0 }, firsts = { 0 };

    for (const struct effect *at = effects->items; at < effects->items + effects->count; at++) {
        scoped_free char *argument = argument_key(at), *rule = rule_key(at);
        if (at->rule == RULE_COMMAND_INJECTION)
            (void)strmap_add(&shells, argument);
        if (!at->shared)
            (void)strmap_add(&certain, rule);
    }
    for (const struct effect *at = effects->items; at < effects->items + effects->count; at++) {
        scoped_free char *argument = argument_key(at), *rule = rule_key(at);
        if (at->shared && !strmap_has(&shells, argument))
            keep_likelier(strmap_entry(&suspects, rule), at);
    }
    for (const struct effect *at = effects->items; at < effects->items + effects->count; at++) {
        scoped_free char *argument = argument_key(at), *rule = rule_key(at);
        const struct effect *suspect = strmap_get(&suspects, rule);
        if ((at->rule != RULE_COMMAND_INJECTION && strmap_has(&shells, argument)) ||
            (at->shared && (strmap_has(&certain, rule) ||
                            !str_eq(at->payload->argument, suspect->payload->argument))))
            continue;
        scoped_free char *key = xformat("%d %s", at->rule, argument);
        struct strmap_entry *first = strmap_entry(&firsts, key);
        first->value = first->value ?: (void *)at;
        report(findings, at, first->value);
    }
}

void check_payloads(struct findings *findings)
{
    const struct model *model = findings->model;
    struct effects effects = { .model = model };

    if (model->payloads.count == 0)
        return;
    strmap_each(entry, &model->processes.by_id)
        read_process(&effects, entry->value);
    evidence_each(record, model->evidence, NULL)
        if (str_in(record->type, "flow", "request"))
            read_network_event(&effects, record);
        else if (model->payloads.bait &&
                 str_in(record->type, "open", "witness", "change", "written"))
            read_file_event(&effects, record);
    if (effects.count > 0)
        report_all(findings, &effects);
    for (size_t i = 0; i < effects.count; i++)
        free(effects.items[i].what);
    free(effects.items);
    strmap_free(&effects.bait_flows);
}
