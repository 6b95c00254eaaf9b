/* The parts of a report beside its findings. Each fills the array that docs/reference/json.md
 * defines. */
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

void section_note(cJSON *array, const char *what, const char *why);

/* Adds `remote` to the report of a server that speaks HTTP. */
void section_remote(cJSON *report, const struct model *model);
void section_access_not_checked(cJSON *array, const struct model *model);

bool section_answers_openly(const struct model *model);

/* Why a trial, or one of the two critical access checks, settled nothing, quoted; NULL if it did.
 */
char *section_trial_undecided(const struct model *model, const char *trial);
char *section_open_list_undecided(const struct model *model);
char *section_false_token_undecided(const struct model *model);

/* Whether the audit saw no tools because the server wants credentials that it lacked. */
bool section_locked_out(const struct model *model);

/* The `what` and `why` of every event of a type, sorted, each once. */
void section_notes(cJSON *array, const struct model *model, const char *type);
