/* The parts of a report beside its findings. Each fills the array that docs/report.md defines. */
#pragma once

#include "policy/findings.h"

void section_incomplete(cJSON *array, const struct findings *findings);
void section_tools(cJSON *array, const struct findings *findings, bool complete);

void section_learnt(cJSON *array, const struct model *model);

/* The command to try after this launch failed, quoted for a shell; or NULL. */
char *section_next_command(const struct model *model, int launch);

/* False if there were too many to list. */
bool section_hosts(cJSON *array, const struct model *model);

void section_not_checked(cJSON *array, const struct findings *findings, bool all_hosts_listed);

/* The `what` and `why` of every event of a type, sorted, each once. */
void section_notes(cJSON *array, const struct model *model, const char *type);
