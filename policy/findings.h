/* What the rules found. Sightings of one thing in one place fold into one finding, whose text and
 * position don't depend on the order in which they came. */
#pragma once

#include "policy/fingerprint.h"

/* Where something is, when that isn't the call or phase of its record. */
struct place {
    const char *location; /* quoted; a part of the finding's identity */
    const char *tool;     /* its name as listed, or NULL */
};

/* Its texts are already quoted, and are copied. */
struct sighting {
    enum rule_id rule;
    const enum severity *severity; /* NULL for the rule's default */
    const struct evidence_record *record;
    const struct process *process; /* NULL if unknown */
    const char *subject;           /* with the rule and the place, the finding's identity */
    const char *seen;
    const char *proof;
    const struct place *place; /* NULL for its record's */
    const char *context;       /* what else its fingerprint depends on, or NULL */
    bool in_update_check;      /* if it is low, its call and phase are then ignored */
};
#define SEVERITY(value) (&(const enum severity){ (value) })

struct findings {
    const struct model *model;
    struct strmap by_key;
    struct strmap worst_by_tool;       /* the most severe finding of each tool that has one */
    enum severity worst_outside_tools; /* SEVERITY_COUNT for none */
    size_t collected[RULE_COUNT][SEVERITY_COUNT];
    bool unlisted[RULE_COUNT][SEVERITY_COUNT]; /* there were more than a report has room for */
    const cJSON *digested;                     /* the last definition with a finding */
    char *digest;
    enum phase text_unread_in; /* where a bound first left text unread; PHASE_SETUP for nowhere */
};

void findings_init(struct findings *findings, const struct model *model);
void findings_free(struct findings *findings);
void findings_add(struct findings *findings, const struct sighting *sighting);

/* For a finding in a definition. `field` is where in it, as in "inputSchema.properties.id", or
 * NULL. */
void findings_add_in(struct findings *findings, const struct definition *definition,
                     const char *field, struct sighting sighting);

/* Fills the report's array. */
void findings_write(struct findings *findings, cJSON *array);

/* The rules and severities of those that findings_write had no room for. */
void findings_write_unlisted(const struct findings *findings, cJSON *array);

bool findings_any_unlisted(const struct findings *findings, enum rule_id rule);

/* SEVERITY_COUNT if the tool has no finding. */
enum severity findings_worst_of_tool(const struct findings *findings, const struct tool *tool);

/* The quoted name of a process, or "the server". */
char *findings_actor(const struct findings *findings, const struct process *process);

/* Sorts the names, and gives "A, B, C and 4 more". */
char *findings_name_few(struct strlist *names);
