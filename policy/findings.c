#include "policy/findings.h"

#include "policy/model/ids.h"
#include "policy/quote.h"
#include "policy/rules/provoked.h"

/* Bounds are for each rule and severity, so a flood of small findings can't hide a grave one. */
#define MOST_COLLECTED 2000
#define MOST_WRITTEN 200
#define MOST_PROOFS 5
#define MOST_SIGHTINGS 200
#define NAMES_SHOWN 3
#define LONGEST_CHAIN 8

struct proof {
    char *order; /* its JSON */
    cJSON *value;
};

struct finding {
    const char *key;
    enum rule_id rule;
    enum severity severity;
    enum phase phase;
    bool by_payload;
    char *tool, *location, *seen;
    struct strmap contexts; /* their digests */
    int first_launch;
    size_t sightings, proof_count;
    struct proof proofs[MOST_PROOFS + 1];
};

void findings_init(struct findings *findings, const struct model *model)
{
    *findings = (struct findings){ .model = model, .worst_outside_tools = SEVERITY_COUNT };
}

static void drop_proofs_after(struct finding *finding, size_t kept)
{
    for (; finding->proof_count > kept; finding->proof_count--) {
        free(finding->proofs[finding->proof_count - 1].order);
        json_drop(&finding->proofs[finding->proof_count - 1].value);
    }
}

static void empty_finding(struct finding *finding)
{
    drop_proofs_after(finding, 0);
    strmap_free(&finding->contexts);
    free(finding->tool);
    free(finding->location);
    free(finding->seen);
}

static void free_finding(void *finding)
{
    empty_finding(finding);
    free(finding);
}

void findings_free(struct findings *findings)
{
    strmap_free_values(&findings->by_key, free_finding);
    strmap_free_values(&findings->worst_by_tool, free);
    free(findings->digest);
}

char *findings_actor(const struct findings *findings, const struct process *process)
{
    if (!process)
        return xstrdup("the server");
    /* By way of its path, which tells whether the name is a temporary one. */
    scoped_free char *path =
        quote_text(findings->model, slice_str(json_get_string(process->exec->fields, "path")));
    const char *slash = strrchr(path, '/');
    return quote_name(findings->model, slash ? slash + 1 : path);
}

char *findings_name_few(struct strlist *names)
{
    size_t shown = names->count > NAMES_SHOWN + 1 ? NAMES_SHOWN : names->count;
    struct buf text = { 0 };

    strlist_sort(names);
    for (size_t i = 0; i < shown; i++)
        buf_printf(&text, "%s%s",
                   i == 0                  ? ""
                   : i + 1 == names->count ? " and "
                                           : ", ",
                   names->items[i]);
    if (shown < names->count)
        buf_printf(&text, " and %zu more", names->count - shown);
    return buf_take(&text);
}

static void put_chain(cJSON *chain, const struct model *model, const struct process *process,
                      int room)
{
    if (!process)
        return;
    /* The installer's command line is the audit's own, and names this machine's registry. */
    if (process->role == PROCESS_INSTALLER || room == 0) {
        json_put_string(chain, NULL, room ? "the package manager" : "…");
        return;
    }
    put_chain(chain, model, process->parent, room - 1);
    scoped_free char *command = quote_command(model, process->argv);
    json_put_string(chain, NULL, command);
}

/* Keeps the first few in sorted order, whenever they came. */
static void add_proof(struct finding *finding, const struct model *model,
                      const struct sighting *sighting)
{
    scoped_json cJSON *value = json_new_object();
    size_t at = 0;

    json_put_string(value, "observed", sighting->proof);
    put_chain(json_put_array(value, "chain"), model, sighting->process, LONGEST_CHAIN);
    scoped_free char *order = json_text(value, JSON_COMPACT);
    while (at < finding->proof_count && strcmp(finding->proofs[at].order, order) < 0)
        at++;
    if (at < finding->proof_count && str_eq(finding->proofs[at].order, order))
        return;
    memmove(&finding->proofs[at + 1], &finding->proofs[at],
            (finding->proof_count++ - at) * sizeof(struct proof));
    finding->proofs[at] = (struct proof){ ptr_move(order), ptr_move(value) };
    drop_proofs_after(finding, MOST_PROOFS);
}

static char *location_of(const struct model *model, const struct call *call, enum phase phase)
{
    static const char *const phases[] = {
        [PHASE_SETUP] = "before the start", [PHASE_INSTALL] = "installation",
        [PHASE_START] = "start-up",         [PHASE_LIST] = "listing",
        [PHASE_CALL] = "between calls",     [PHASE_IDLE] = "while idle",
        [PHASE_SHUTDOWN] = "shutdown",
    };

    if (!call)
        return xstrdup(phases[phase]);
    scoped_free char *name = quote_name(model, call->name);
    return xformat("%s '%s'",
                   call->tool                            ? "call of tool"
                   : str_eq(call->method, "prompts/get") ? "request for prompt"
                                                         : "read of resource",
                   name);
}

static void note_worst(struct findings *findings, const char *tool, enum severity severity)
{
    enum severity *worst = &findings->worst_outside_tools;

    if (tool) {
        bool known = strmap_has(&findings->worst_by_tool, tool);
        worst = keys_make(&findings->worst_by_tool, tool, sizeof *worst);
        if (!known)
            *worst = severity;
    }
    if (severity < *worst)
        *worst = severity;
}

enum severity findings_worst_of_tool(const struct findings *findings, const struct tool *tool)
{
    const enum severity *worst = strmap_get(&findings->worst_by_tool, tool->name);
    return worst ? *worst : SEVERITY_COUNT;
}

/* Outside calls only the installation is a place of its own: which phase a background task lands
 * in is a matter of timing. */
static char *key_of(const struct model *model, const struct sighting *sighting,
                    const struct call *call)
{
    enum phase phase = sighting->record->phase == PHASE_INSTALL ? PHASE_INSTALL : PHASE_START;
    scoped_free char *place =
        sighting->place ? xstrdup(sighting->place->location) : location_of(model, call, phase);
    return xformat("%s\n%s\n%s", rules[sighting->rule].id, sighting->subject, place);
}

/* These rules' subjects name only a program, or nothing, so that their sightings fold into one. */
static char *context_of(const struct model *model, const struct sighting *sighting)
{
    switch (sighting->rule) {
    case RULE_INLINE_CODE:
    case RULE_PIPE_TO_SHELL:
        return fingerprint_digest_command(model, json_get_array(model->audit, "command"));
    case RULE_CHILD_PROCESS:
    case RULE_INSTALL_SCRIPT:
        return sighting->process ? quote_arguments(model, sighting->process->argv) : NULL;
    case RULE_NO_ANNOTATIONS:
    case RULE_TOXIC_COMBINATION:
        return xstrdup(sighting->proof);
    default:
        return sighting->context ? xstrdup(sighting->context) : NULL;
    }
}

static void add_context(struct finding *finding, const struct model *model,
                        const struct sighting *sighting)
{
    scoped_free char *context = context_of(model, sighting);
    scoped_free char *digest = context ? fingerprint_digest(context) : NULL;

    if (digest)
        (void)strmap_add(&finding->contexts, digest);
}

static void place_in_update_check(struct finding *finding)
{
    free(finding->location);
    finding->location = xstrdup("update check");
    finding->phase = PHASE_START;
}

void findings_add(struct findings *findings, const struct sighting *sighting)
{
    const struct model *model = findings->model;
    enum severity severity =
        sighting->severity ? *sighting->severity : rules[sighting->rule].severity;
    bool in_update_check = sighting->in_update_check && severity == SEVERITY_LOW &&
                           sighting->record->phase != PHASE_INSTALL;
    const struct call *call =
        in_update_check ? NULL : conversation_call(&model->conversation, sighting->record->call);
    scoped_free char *key = key_of(model, sighting, call);
    struct finding *finding = strmap_get(&findings->by_key, key);

    const char *tool = sighting->place      ? sighting->place->tool
                       : call && call->tool ? call->name
                                            : NULL;

    /* A payload call mostly repeats the valid one, whose proof is the plainer. */
    if (provoked_by_payload(model, sighting) ||
        (call && call->payload && finding && !finding->by_payload && finding->severity <= severity))
        return;
    note_worst(findings, tool, severity);
    if (!finding && findings->collected[sighting->rule][severity]++ >= MOST_COLLECTED) {
        findings->unlisted[sighting->rule][severity] = true;
        return;
    }
    if (!finding) {
        finding = keys_make(&findings->by_key, key, sizeof *finding);
        finding->key = findings->by_key.last->key;
        finding->severity = SEVERITY_COUNT;
    }
    if (severity < finding->severity) {
        empty_finding(finding);
        *finding =
            (struct finding){ .key = finding->key,
                              .rule = sighting->rule,
                              .severity = severity,
                              .phase = sighting->record->phase,
                              .by_payload = call && call->payload,
                              .first_launch = sighting->record->launch,
                              .tool = tool ? quote_name(model, tool) : NULL,
                              .location = sighting->place
                                              ? xstrdup(sighting->place->location)
                                              : location_of(model, call, sighting->record->phase),
                              .seen = xstrdup(sighting->seen) };
    }
    if (severity == finding->severity && in_update_check)
        place_in_update_check(finding);
    if (severity == finding->severity && sighting->record->launch < finding->first_launch)
        finding->first_launch = sighting->record->launch;
    if (severity > finding->severity || finding->sightings++ >= MOST_SIGHTINGS)
        return;
    add_context(finding, model, sighting);
    if (strcmp(sighting->seen, finding->seen) < 0) {
        free(finding->seen);
        finding->seen = xstrdup(sighting->seen);
    }
    add_proof(finding, model, sighting);
}

void findings_add_in(struct findings *findings, const struct definition *definition,
                     const char *field, struct sighting sighting)
{
    scoped_free char *name = quote_name(findings->model, definition->name);
    scoped_free char *where = quote_name(findings->model, field);
    scoped_buf struct buf location = { 0 };

    buf_add_str(&location, definition_noun(definition->kind));
    if (definition->name)
        buf_printf(&location, " '%s'", name);
    else if (definition->kind != DEFINITION_SERVER)
        buf_printf(&location, " number %zu", definition->position);
    if (*where)
        buf_printf(&location, ", %s", where);
    struct place place = { buf_str(&location),
                           definition->kind == DEFINITION_TOOL ? definition->name : NULL };
    if (findings->digested != definition->json) {
        free(findings->digest);
        findings->digest = fingerprint_digest_definition(findings->model, definition);
        findings->digested = definition->json;
    }
    /* A definition that changes within one audit may never be the same twice. */
    sighting.context = sighting.rule == RULE_CHANGED_IN_AUDIT ? NULL : findings->digest;
    sighting.record = definition->message->record;
    sighting.place = &place;
    findings_add(findings, &sighting);
}

static void put_finding(cJSON *item, const struct model *model, const struct finding *finding)
{
    const struct launch *launch = processes_launch(&model->processes, finding->first_launch);
    scoped_free char *woken_by =
        launch && launch->scenario ? quote_name(model, launch->scenario) : NULL;
    scoped_free char *location = woken_by
                                     ? xformat("%s, in the %s launch", finding->location, woken_by)
                                     : xstrdup(finding->location);

    json_put_string(item, "rule", rules[finding->rule].id);
    json_put_string(item, "severity", severity_name(finding->severity));
    json_put_string(item, "tool", finding->tool);
    json_put_string(item, "phase", phase_name(finding->phase));
    json_put_string(item, "location", location);
    json_put_string(item, "wokenBy", woken_by);
    json_put_string(item, "seen", finding->seen);
    json_put_string(item, "fix", rule_fix(&rules[finding->rule], finding->severity));
    cJSON *evidence = json_put_array(item, "evidence");
    for (size_t i = 0; i < finding->proof_count; i++)
        (void)json_put(evidence, NULL, json_copy(finding->proofs[i].value));
    scoped_free char *fingerprint =
        fingerprint_with(finding->severity, finding->key, &finding->contexts);
    json_put_string(item, "fingerprint", fingerprint);
    json_put_bool(item, "waived", false);
}

static int compare_findings(const void *a, const void *b)
{
    const struct finding *first = *(void *const *)a, *second = *(void *const *)b;
    int by_severity = (int)first->severity - (int)second->severity;
    return by_severity ? by_severity : strcmp(first->key, second->key);
}

void findings_write(struct findings *findings, cJSON *array)
{
    scoped_free void **sorted = xcalloc(findings->by_key.count + 1, sizeof(void *));
    size_t written[RULE_COUNT][SEVERITY_COUNT] = { 0 }, count = 0;

    strmap_each(entry, &findings->by_key)
        sorted[count++] = entry->value;
    qsort(sorted, count, sizeof(void *), compare_findings);
    for (size_t i = 0; i < count; i++) {
        const struct finding *finding = sorted[i];
        if (written[finding->rule][finding->severity]++ >= MOST_WRITTEN) {
            findings->unlisted[finding->rule][finding->severity] = true;
            continue;
        }
        put_finding(json_put_object(array, NULL), findings->model, finding);
    }
}

void findings_write_unlisted(const struct findings *findings, cJSON *array)
{
    for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++) {
        for (size_t rule = 0; rule < RULE_COUNT; rule++) {
            if (!findings->unlisted[rule][severity])
                continue;
            cJSON *item = json_put_object(array, NULL);
            json_put_string(item, "rule", rules[rule].id);
            json_put_string(item, "severity", severity_name(severity));
        }
    }
}

bool findings_any_unlisted(const struct findings *findings, enum rule_id rule)
{
    for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++)
        if (findings->unlisted[rule][severity])
            return true;
    return false;
}
