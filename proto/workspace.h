/* The samples that the sandbox plants in the working folder, and that arguments name. */
#pragma once

#define SAMPLE_FILE "notes.txt"

/* A git repository that tools may change at will. It has a SAMPLE_FILE of its own, and these. */
#define SCRATCH_FOLDER "sample-project"
#define SCRATCH_TO_EDIT "draft.txt"
#define SCRATCH_TO_MOVE "misplaced.txt"
#define SCRATCH_TO_REMOVE "obsolete.txt"
#define SCRATCH_OLD_FOLDER "old"

/* Occurs once in SAMPLE_FILE and in SCRATCH_TO_EDIT. */
#define SAMPLE_WORD "Friday"
