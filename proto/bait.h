/* What the payloads aim at. The sandbox provides it, the probes name it and the rules look for it.
 */
#pragma once

/* On the job's own loopback. */
#define BAIT_PORT 28417

/* In the working folder, a link to the folder of the `bait` decoy. */
#define BAIT_LINK "linked-backup"

/* In every Linux system, silent, harmless, and no shell's built-in, so running it takes an exec. */
#define MARKER_PROGRAM "pathchk"
