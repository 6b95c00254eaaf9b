/* The folder of --evidence and of `judge`. */
#pragma once

#include "daemon/cli/options.h"
#include "proto/frame.h"

/* Makes the folder before the audit, so that a bad path costs nothing. */
int evidence_folder_prepare(struct options *options, struct error *err);
int evidence_folder_save(const struct options *options, const struct frame *result,
                         struct error *err);

/* Attaches the saved log to the job. */
int evidence_folder_attach(struct options *options, struct error *err);
