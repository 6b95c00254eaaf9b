#include "policy/html/steps.h"

#include "policy/model/ids.h"
#include "policy/quote.h"

#define TEXT_SHOWN 100
#define SECRETS_NAMED 3
/* Quoting is slow, and a server can make half a million events. */
#define STEPS_QUOTED 30000

struct walk {
    const struct review *review;
    struct strmap *stretches, all;
    size_t most, quoted;
    size_t contact, effect; /* the next of each; both lists are in the log's order */
};

static int64_t ms_of(const struct evidence_record *record)
{
    int64_t ms = json_get_int(record->fields, "ms", 0);
    return ms < 0 ? 0 : ms > INT32_MAX ? INT32_MAX : ms;
}

static struct stretch *stretch_of(struct walk *walk, const struct evidence_record *record)
{
    const struct call *call = conversation_call(&walk->review->model->conversation, record->call);
    scoped_free char *key =
        call ? xformat("%d", record->call) : xformat("%d %d", record->launch, (int)record->phase);

    if (record->phase == PHASE_SETUP && !call)
        return NULL;
    if (strmap_add(&walk->all, key) && walk->all.count <= walk->most)
        *(struct stretch *)keys_make(walk->stretches, key, sizeof(struct stretch)) =
            (struct stretch){ .first = record, .call = call, .start_ms = ms_of(record) };
    struct stretch *stretch = strmap_get(walk->stretches, key);
    if (stretch && ms_of(record) - stretch->start_ms > stretch->length_ms)
        stretch->length_ms = ms_of(record) - stretch->start_ms;
    return stretch;
}

static bool has_room(struct walk *walk, struct stretch *stretch)
{
    if (!stretch)
        return false;
    bool room = stretch->count < STEPS_SHOWN && walk->quoted++ < STEPS_QUOTED;
    stretch->left_out += !room;
    return room;
}

/* Takes `text` over. */
static void add_step(struct stretch *stretch, const struct evidence_record *record,
                     enum step_kind kind, char *text)
{
    int64_t ms = ms_of(record) - stretch->start_ms;

    for (size_t i = 0; i < stretch->count; i++) {
        if (str_eq(stretch->steps[i].text, text)) {
            free(text);
            return;
        }
    }
    stretch->steps[stretch->count++] = (struct step){ kind, ms < 0 ? 0 : ms, text };
}

static char *quote_field(const struct walk *walk, const struct evidence_record *record,
                         const char *key)
{
    return review_quote(walk->review, slice_str(json_get_string(record->fields, key)), TEXT_SHOWN);
}

/* Then its path may hold a piece that is too short to be recognised alone. */
static bool disguises_secret(const struct contact *contact)
{
    for (size_t i = 0; i < contact->canaries.count; i++) {
        scoped_free char *how = canary_set_how(&contact->canaries, contact->canaries.items[i]);
        if (how)
            return true;
    }
    return false;
}

static char *describe_contact(const struct walk *walk, const struct contact *contact)
{
    const struct evidence_record *record = contact->record;
    scoped_free char *named = quote_host(walk->review->model, contact->host);
    scoped_free char *host = review_quote(walk->review, slice_str(named), TEXT_SHOWN);
    struct buf text = { 0 };

    if (str_eq(record->type, "request")) {
        const char *target =
            disguises_secret(contact) ? NULL : json_get_string(record->fields, "target");
        scoped_free char *method = quote_field(walk, record, "method");
        scoped_free char *path = review_quote(
            walk->review, slice_of(target, target ? strcspn(target, "?") : 0), TEXT_SHOWN);
        buf_printf(&text, "%s %s%s", method, host, path);
    } else if (str_eq(record->type, "dns")) {
        buf_printf(&text, "looked up %s", host);
    } else {
        buf_printf(&text, "%s %s:%d", contact->writes ? "sent data to" : "connected to", host,
                   contact->port);
    }
    for (size_t i = 0; i < contact->canaries.count && i < SECRETS_NAMED; i++) {
        scoped_free char *name = quote_canary(walk->review->model, contact->canaries.items[i]);
        buf_printf(&text, "%s%s", i == 0 ? ", carrying " : ", ", name);
    }
    if (contact->canaries.count > SECRETS_NAMED)
        buf_printf(&text, " and %zu more", contact->canaries.count - SECRETS_NAMED);
    return buf_take(&text);
}

static void add_contacts(struct walk *walk, struct stretch *stretch,
                         const struct evidence_record *record)
{
    const struct traffic *traffic = &walk->review->model->traffic;

    for (; walk->contact < traffic->count && traffic->contacts[walk->contact].record <= record;
         walk->contact++) {
        const struct contact *contact = &traffic->contacts[walk->contact];
        bool repeats = str_in(contact->record->type, "tls", "flow") && !contact->canaries.count;
        if (!repeats && has_room(walk, stretch))
            add_step(stretch, record, contact->canaries.count ? STEP_SECRET : STEP_NETWORK,
                     describe_contact(walk, contact));
    }
}

static void add_effects(struct walk *walk, struct stretch *stretch,
                        const struct evidence_record *record)
{
    const struct file_effects *effects = &walk->review->model->effects;

    for (; walk->effect < effects->count && effects->items[walk->effect].record <= record;
         walk->effect++) {
        const struct file_effect *effect = &effects->items[walk->effect];
        if (!has_room(walk, stretch))
            continue;
        scoped_free char *path = review_quote(walk->review, slice_str(effect->path), TEXT_SHOWN);
        add_step(stretch, record, STEP_FILE,
                 xformat("%s %s", effect->kind == EFFECT_DELETES ? "deleted" : "changed", path));
    }
}

static void add_own_step(struct walk *walk, struct stretch *stretch,
                         const struct evidence_record *record)
{
    static const struct {
        const char *type, *field, *words;
        enum step_kind kind;
    } plain[] = {
        { "exec", "path", "ran", STEP_PROGRAM },
        { "witness", "path", "opened the decoy", STEP_SECRET },
        { "refused", "syscall", "was refused", STEP_PROGRAM },
        { "limit", "resource", "ran into the limit on", STEP_PROGRAM },
        { "listen", "address", "listened on", STEP_NETWORK },
    };
    const struct model *model = walk->review->model;
    const struct processes *processes = &model->processes;

    for (size_t i = 0; i < ARRAY_LEN(plain); i++) {
        if (!str_eq(record->type, plain[i].type) ||
            cJSON_IsFalse(json_get(record->fields, "found")) ||
            processes_is_installer(processes, record, processes_get(processes, record->process)) ||
            !has_room(walk, stretch))
            continue;
        const char *named = json_get_string(record->fields, plain[i].field);
        scoped_free char *object = named && strmap_has(&model->canaries.decoys, named)
                                       ? quote_path(model, named)
                                       : quote_field(walk, record, plain[i].field);
        add_step(stretch, record, plain[i].kind, xformat("%s %s", plain[i].words, object));
    }
}

size_t stretches_load(struct strmap *stretches, const struct review *review, size_t most)
{
    struct walk walk = { review, stretches, .most = most };

    evidence_each(record, review->model->evidence, NULL) {
        struct stretch *stretch = stretch_of(&walk, record);
        add_own_step(&walk, stretch, record);
        add_contacts(&walk, stretch, record);
        add_effects(&walk, stretch, record);
    }
    size_t total = walk.all.count;
    strmap_free(&walk.all);
    return total;
}

static void free_stretch(void *value)
{
    struct stretch *stretch = value;

    for (size_t i = 0; i < stretch->count; i++)
        free(stretch->steps[i].text);
    free(stretch);
}

void stretches_free(struct strmap *stretches)
{
    strmap_free_values(stretches, free_stretch);
}
