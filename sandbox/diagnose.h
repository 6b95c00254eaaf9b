/* Why a host won't build a sandbox, and how to mend it. */
#pragma once

struct diagnosis {
    const char *cause, *cure;
};

/* Call it after a failure. `root` is a descriptor of the host's "/". */
struct diagnosis diagnose_host(int root, int error_code);
