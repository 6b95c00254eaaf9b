/* Counts a job's processes and their memory through its /proc, where no control group does. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* Threads too, as the limit counts them. */
int64_t census_tasks(int proc);

/* If the job's processes together hold more than `limit`, the largest of them; else 0. */
pid_t census_memory_hog(int proc, int64_t limit);
