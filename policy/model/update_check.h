/* A server's check for a newer release of itself. It runs beside the calls, so the call that it
 * falls into is a matter of timing, and no tool answers for it. Only harmless acts count as a part
 * of it, and the server could as well have done those before the first call. */
#pragma once

#include "policy/model/inputs.h"
#include "policy/model/payloads.h"
#include "policy/model/traffic.h"

struct update_check {
    struct strmap
        registries; /* those that were only read, and got no argument; empty for no check */
    struct strmap
        processes; /* by id: a package manager that was asked for a setting or a version */
};

void update_check_load(struct update_check *check, const struct traffic *traffic,
                       const struct inputs *inputs, const struct processes *processes,
                       const struct canaries *canaries, const struct payloads *payloads);
void update_check_free(struct update_check *check);

bool update_check_has_contact(const struct update_check *check, const struct contact *contact);
bool update_check_has_process(const struct update_check *check, int process);

/* Whether the check accounts for this reader of a package manager's settings: it is the check's own
 * process, or one that no call started. */
bool update_check_has_reader(const struct update_check *check, const struct process *reader);
