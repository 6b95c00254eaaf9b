/* The names of a job's JSON form, which job_write.c and job_read.c share. */
#pragma once

#include "proto/job.h"

/* By the value of each enum, with a NULL after the last. */
extern const char *const job_probe_names[];
extern const char *const job_network_names[];
extern const char *const job_transport_names[];
extern const char *const job_role_names[];

/* A member that is a text or a list of texts. A NULL key ends the table. */
struct job_field {
    const char *group; /* the JSON object that holds it; NULL for the job's own */
    const char *key;
    size_t offset;
    bool is_list;
};
extern const struct job_field job_fields[];

static inline void *job_member_at(const void *base, size_t offset)
{
    return (char *)base + offset;
}
