#include "policy/batch/member.h"

#include "policy/fingerprint.h"
#include "proto/base/alloc.h"

#define MOST_LISTED 200

void report_add_note(cJSON *report, const char *section, const char *what, const char *why)
{
    cJSON *notes = (cJSON *)json_get_array(report, section) ?: json_put_array(report, section);
    cJSON *note = json_put_object(notes, NULL);

    json_put_string(note, "what", what);
    json_put_string(note, "why", why);
}

/* Past the limit, one entry keeps the verdict from resting on waivers for the listed ones. */
static void note_unlisted(cJSON *report, const struct batch_finding *finding)
{
    cJSON *list = (cJSON *)json_get_array(report, "unlisted") ?: json_put_array(report, "unlisted");
    cJSON *item = json_put_object(list, NULL);

    json_put_string(item, "rule", rules[finding->rule].id);
    json_put_string(item, "severity", severity_name(finding->severity));
    report_add_note(report, "notChecked", rules[finding->rule].id,
                    "there were more findings across servers than are listed");
}

void member_add_finding(struct member *member, const struct batch_finding *finding)
{
    const struct rule *rule = &rules[finding->rule];
    size_t earlier = member->added[finding->rule][finding->severity]++;

    if (earlier == MOST_LISTED)
        note_unlisted(member->report, finding);
    if (earlier >= MOST_LISTED)
        return;
    scoped_free char *key = xformat("%s\n%s\n%s", rule->id, finding->subject, finding->location);
    scoped_free char *fingerprint = finding_fingerprint(finding->severity, key);
    cJSON *item = json_put_object((cJSON *)json_get_array(member->report, "findings"), NULL);

    json_put_string(item, "rule", rule->id);
    json_put_string(item, "severity", severity_name(finding->severity));
    json_put_string(item, "tool", finding->tool);
    json_put_string(item, "phase", "list");
    json_put_string(item, "location", finding->location);
    json_put_string(item, "wokenBy", NULL);
    json_put_string(item, "seen", finding->seen);
    json_put_string(item, "fix", finding->fix ?: rule_fix(rule, finding->severity));
    cJSON *proof = json_put_object(json_put_array(item, "evidence"), NULL);
    json_put_string(proof, "observed", finding->proof ?: finding->seen);
    (void)json_put_array(proof, "chain");
    json_put_string(item, "fingerprint", fingerprint);
    json_put_bool(item, "waived", false);
    if (finding->other_server)
        json_put_string(item, "otherServer", finding->other_server);
}
