/* The kernel's own word that a decoy was opened, whatever name or trick was used. */
#pragma once

#include <event2/event.h>
#include <sys/stat.h>

#include "proto/evidence.h"

struct witness;

/* Where the host has no watches to spare, this records that and works without. */
struct witness *witness_start(struct event_base *loop, struct evidence_log *log, int root,
                              const struct strlist *decoys);

/* The tracer saw this open; the next sighting is put down to it. */
void witness_note_open(struct witness *witness, const char *path, int process);

/* A descriptor of this file if it is a decoy, through which reading isn't witnessed; else -1. */
int witness_held_file(const struct witness *witness, const struct stat *file);

/* Records what the kernel has queued. */
void witness_flush(struct witness *witness);
/* Leaves the event loop, after which another thread may free it. */
void witness_stop(struct witness *witness);
void witness_free(struct witness *witness);
