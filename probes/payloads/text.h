/* A payload of payloads.json, written out for one argument. */
#pragma once

#include "probes/arguments/marks.h"
#include "probes/payloads/targets.h"
#include "probes/probe.h"

/* The same in every run, and different for each tool, argument and payload. */
struct mark payload_marker(const cJSON *payload, const char *tool, const struct target *target);

char *payload_text(const cJSON *payload, const char *tool, const struct target *target,
                   const struct probe_plan *plan);
