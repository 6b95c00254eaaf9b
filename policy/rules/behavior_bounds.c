/* behavior/listener, escape-attempt and limit-hit: where a server pushes against its bounds. */
#include "policy/rules/families.h"

#include <sys/socket.h>

#include "policy/quote.h"
#include "policy/text/hostname.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

static void add(struct findings *findings, enum rule_id rule, const struct evidence_record *record,
                const char *deed)
{
    const struct process *process = processes_get(&findings->model->processes, record->process);

    if (processes_is_installer(&findings->model->processes, record, process) &&
        rule != RULE_LIMIT_HIT)
        return;
    scoped_free char *actor = findings_actor(findings, process);
    scoped_free char *seen = xformat("%s %s", actor, deed);
    findings_add(findings, &(struct sighting){ rule, NULL, record, process, deed, seen, deed });
}

/* `chosen` has the ports that were asked for; any other is the kernel's pick, and differs each
 * time. */
static void judge_listen(struct findings *findings, const struct evidence_record *record,
                         const struct strmap *chosen)
{
    const char *address = json_get_string(record->fields, "address");
    bool everywhere = str_in(address, "0.0.0.0", "::");
    scoped_free char *port =
        xformat("port %lld", (long long)json_get_int(record->fields, "port", 0));

    if (!address || (!everywhere && hostname_address_kind(address) == ADDRESS_LOOPBACK))
        return;
    scoped_free char *deed =
        xformat("listened on %s of %s", strmap_has(chosen, port) ? port : "a free port",
                everywhere ? "every address" : "its network address");
    add(findings, RULE_LISTENER, record, deed);
}

static bool is_ordinary(const struct model *model, const struct evidence_record *record)
{
    /* Browsers try to build a sandbox of their own, and to attach a crash reporter. */
    static struct pattern browser = {
        .source = "(?i)chrom|firefox|electron|headless_shell|msedge|webkit"
    };
    const struct process *process = processes_get(&model->processes, record->process);
    const char *call = json_get_string(record->fields, "syscall");
    int64_t family = json_get_int(record->fields, "family", AF_VSOCK);

    if (str_eq(call, "socket"))
        return family != AF_VSOCK && family != AF_PACKET && family != AF_XDP && family != AF_ALG;
    return process && process->role == PROCESS_CHILD &&
           str_in(call, "clone", "unshare", "chroot", "ptrace") &&
           pattern_matches(&browser, slice_str(process->name));
}

static void judge_refusal(struct findings *findings, const struct evidence_record *record)
{
    if (is_ordinary(findings->model, record))
        return;
    scoped_free char *call =
        quote_name(findings->model, json_get_string(record->fields, "syscall"));
    scoped_free char *why = quote_name(findings->model, json_get_string(record->fields, "why"));
    scoped_free char *deed = xformat("tried %s, which %s, and was refused", call, why);
    add(findings, RULE_ESCAPE_ATTEMPT, record, deed);
}

static void judge_limit(struct findings *findings, const struct evidence_record *record)
{
    scoped_free char *resource =
        quote_name(findings->model, json_get_string(record->fields, "resource"));
    scoped_free char *deed = xformat("reached its limit on %s", resource);
    add(findings, RULE_LIMIT_HIT, record, deed);
}

void check_bounds(struct findings *findings)
{
    scoped_strmap struct strmap chosen = { 0 };

    evidence_each(record, findings->model->evidence, NULL) {
        if (str_eq(record->type, "bind") && json_get_int(record->fields, "port", 0) > 0) {
            scoped_free char *port =
                xformat("port %lld", (long long)json_get_int(record->fields, "port", 0));
            (void)strmap_add(&chosen, port);
        } else if (str_eq(record->type, "listen")) {
            judge_listen(findings, record, &chosen);
        } else if (str_eq(record->type, "refused")) {
            judge_refusal(findings, record);
        } else if (str_eq(record->type, "limit")) {
            judge_limit(findings, record);
        }
    }
}
