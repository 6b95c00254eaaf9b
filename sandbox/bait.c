/* The bait beside the project, and the link that leads to it from the working folder. */
#include "proto/bait.h"

#include <fcntl.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"
#include "sandbox/decoys/decoys.h"
#include "sandbox/fs/inroot.h"
#include "sandbox/state.h"

char *sandbox_bait(const struct sandbox *sandbox)
{
    const struct job *job = sandbox->plan.job;
    return job->sandboxed ? decoys_bait(&sandbox->shares, sandbox_cwd(job)) : NULL;
}

bool sandbox_link_bait(struct sandbox *sandbox, bool present)
{
    scoped_free char *bait = sandbox_bait(sandbox);

    if (!bait)
        return false;
    scoped_free char *target = path_parent(bait);
    scoped_fd int folder =
        inroot_open(sandbox_root(sandbox), sandbox_cwd(sandbox->plan.job), O_PATH | O_DIRECTORY, 0);
    return (present ? symlinkat(target, folder, BAIT_LINK) : unlinkat(folder, BAIT_LINK, 0)) == 0;
}
