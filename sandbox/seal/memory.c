/* The bounds on the worker's own memory. */
#include <fcntl.h>
#include <sys/resource.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/seal/seal.h"

#ifdef __SANITIZE_ADDRESS__
#define BASE_BYTES (512 * MIB) /* the sanitizer holds freed memory back */
#else
#define BASE_BYTES (128 * MIB)
#endif

/* Parsed, the log is several times its text, and one message of bare numbers forty times. */
#define PER_EVIDENCE_BYTE 8
#define PER_MESSAGE_BYTE 48

enum statm_field {
    STATM_RESIDENT = 1,
    STATM_DATA = 5,
};

static int64_t statm_bytes(int statm, enum statm_field field)
{
    char text[160] = "", *at = text;
    int64_t pages = 0;

    if (pread(statm, text, sizeof text - 1, 0) <= 0)
        return 0;
    for (int i = 0; i <= (int)field; i++)
        pages = strtoll(at, &at, 10);
    return pages * sysconf(_SC_PAGESIZE);
}

int64_t seal_resident_bytes(int statm)
{
    return statm_bytes(statm, STATM_RESIDENT);
}

int64_t seal_memory_limit(const struct job_limits *limits)
{
    return (int64_t)BASE_BYTES + PER_EVIDENCE_BYTE * limits->evidence_bytes +
           PER_MESSAGE_BYTE * limits->message_bytes;
}

/* Only the soft limit, which the filter keeps a sealed process from raising, and the server's
 * launcher lifts again. */
void seal_bound_growth(int64_t bytes)
{
    scoped_fd int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    rlim_t most = (rlim_t)(statm_bytes(statm, STATM_DATA) + bytes);
    struct rlimit limit;

    if (getrlimit(RLIMIT_DATA, &limit) < 0)
        return;
    limit.rlim_cur = most < limit.rlim_max ? most : limit.rlim_max;
    (void)setrlimit(RLIMIT_DATA, &limit);
}
