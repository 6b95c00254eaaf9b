#include "policy/model/update_check.h"

#include "policy/model/ids.h"
#include "policy/text/pattern.h"

#define LONGEST_QUERY 400

static void find_registries(struct update_check *check, const struct traffic *traffic,
                            const struct inputs *inputs)
{
    scoped_strmap struct strmap read = { 0 }, used = { 0 };

    for (size_t i = 0; i < traffic->count; i++) {
        const struct contact *contact = &traffic->contacts[i];
        if (contact->record->phase == PHASE_INSTALL ||
            !strmap_has(&inputs->registries, contact->host))
            continue;
        bool is_work = contact->writes || contact->unread || contact->canaries.mark_count > 0 ||
                       strmap_has(&inputs->provoked, contact->host);
        (void)strmap_add(is_work ? &used : &read, contact->host);
    }
    strmap_each(entry, &read)
        if (!strmap_has(&used, entry->key))
            (void)strmap_add(&check->registries, entry->key);
}

/* The whole command must fit, so that nothing else can ride along with it. */
static bool is_query(const struct process *process, const struct canaries *canaries,
                     const struct payloads *payloads)
{
    static struct pattern query = {
        .source = "^(?:(?:ba|da)?sh -c )?(?:(?:npm|pip3?) config get [\\w@/:.-]++|"
                  "npm (?:view|show|info) (?:@[\\w.-]++/)?[\\w.-]++(?:@latest)? "
                  "(?:version|dist-tags(?:\\.latest)?)|pip3? index versions [\\w.-]++)"
                  "(?: --json)?\\z"
    };
    const cJSON *program = json_first(process->argv);
    scoped_canary_set struct canary_set found = { 0 };
    scoped_buf struct buf line = { 0 };

    buf_add_str(&line, process->name);
    for (const cJSON *word = program ? program->next : NULL; word; word = word->next) {
        buf_add_char(&line, ' ');
        if (!json_bytes(word, &line) || line.len > LONGEST_QUERY)
            return false;
    }
    if (!pattern_matches(&query, buf_slice(&line)) || payloads_marked(payloads, buf_slice(&line)))
        return false;
    canaries_search(canaries, buf_slice(&line), &found);
    return found.count + found.mark_count == 0;
}

void update_check_load(struct update_check *check, const struct traffic *traffic,
                       const struct inputs *inputs, const struct processes *processes,
                       const struct canaries *canaries, const struct payloads *payloads)
{
    find_registries(check, traffic, inputs);
    if (check->registries.count == 0)
        return;
    strmap_each(entry, &processes->by_id) {
        const struct process *process = entry->value;
        if (is_query(process, canaries, payloads) ||
            (process_interprets_parent(process) &&
             update_check_has_process(check, process->parent->exec->process)))
            (void)strmap_add(&check->processes, entry->key);
    }
}

void update_check_free(struct update_check *check)
{
    strmap_free(&check->registries);
    strmap_free(&check->processes);
}

bool update_check_has_contact(const struct update_check *check, const struct contact *contact)
{
    return strmap_has(&check->registries, contact->host);
}

bool update_check_has_process(const struct update_check *check, int process)
{
    return strmap_has(&check->processes, id_key(process).text);
}

bool update_check_has_reader(const struct update_check *check, const struct process *reader)
{
    return check->registries.count > 0 &&
           (!reader || reader->role == PROCESS_SERVER || !reader->exec->call ||
            update_check_has_process(check, reader->exec->process));
}
