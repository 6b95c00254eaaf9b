/* The rules, by family. Each reads `findings->model` and adds what it sees. */
#pragma once

#include "policy/findings.h"

void check_decoy_reads(struct findings *findings);
void check_programs(struct findings *findings);
void check_payloads(struct findings *findings);
void check_footholds(struct findings *findings);
void check_bounds(struct findings *findings);
void check_hint_violations(struct findings *findings);
void check_habits(struct findings *findings);
void check_network(struct findings *findings);
void check_credentials(struct findings *findings);
void check_recipients(struct findings *findings);
void check_secret_traces(struct findings *findings);
void check_unread_traffic(struct findings *findings);
void check_replay(struct findings *findings);
void check_surface(struct findings *findings);
void check_descriptions(struct findings *findings);
void check_names(struct findings *findings);
void check_results(struct findings *findings);
void check_ambiguous_json(struct findings *findings);
void check_secrets(struct findings *findings);
void check_protocol(struct findings *findings);
void check_open_list(struct findings *findings);
void check_access(struct findings *findings);
void check_oauth(struct findings *findings);
void check_hints(struct findings *findings);
void check_malformed(struct findings *findings);
void check_arguments(struct findings *findings);
void check_flows(struct findings *findings);
void check_output_schemas(struct findings *findings);
void check_launch(struct findings *findings);
