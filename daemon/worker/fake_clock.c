#include "daemon/worker/fake_clock.h"

#include <glob.h>

#include "sandbox/decoys/environment.h"
#include "sandbox/fs/inroot.h"

#define LIBRARY "/usr/{lib/*,lib,lib64,local/lib}/faketime/libfaketimeMT.so.1"
#define WAITS_LIBRARY "/run/libwaits.so"
#define DAYS_AHEAD 400

extern const char waits_library[], waits_library_end[];

int fake_clock_set(struct strlist *env, int root, int speed, struct error *err)
{
    struct slice waits =
        slice_of(waits_library, (uintptr_t)waits_library_end - (uintptr_t)waits_library);
    glob_t found;

    if (inroot_write(root, WAITS_LIBRARY, waits, 0755, err) < 0 && err->code != EEXIST)
        return pass_on(err);
    /* The worker itself no longer has a /usr. */
    struct fd_path top = fd_path(root);
    scoped_free char *pattern = xformat("%s" LIBRARY, top.text);
    if (glob(pattern, GLOB_BRACE, NULL, &found) != 0)
        return failure(err, ENOENT, "libfaketime is not installed");
    scoped_free char *preload =
        xformat("LD_PRELOAD=" WAITS_LIBRARY " %s %s", found.gl_pathv[0] + strlen(top.text),
                environment_get(env, "LD_PRELOAD") ?: "");
    scoped_free char *clock = xformat("FAKETIME=+%dd x%d", DAYS_AHEAD, speed);
    globfree(&found);
    environment_set(env, preload);
    environment_set(env, clock);
    environment_set(env, "FAKETIME_DONT_FAKE_MONOTONIC=0");
    /* Files keep their real dates, and so look a year old. */
    environment_set(env, "NO_FAKE_STAT=1");
    return 0;
}

bool fake_clock_is_ignored_by(int root, const char *program)
{
    static const char go_note[] = "\4\0\0\0Go\0";
    scoped_buf struct buf start = { 0 };

    (void)inroot_read(root, program, 8 * KIB, &start);
    return slice_starts(buf_slice(&start), "\177ELF") &&
           (!slice_contains(buf_slice(&start), "/ld-linux") ||
            memmem(start.data, start.len, go_note, sizeof go_note));
}
