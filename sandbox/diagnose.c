#include "sandbox/diagnose.h"

#include <fcntl.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"

/* The first row that fits wins. With `text` NULL the file need only exist. */
static const struct symptom {
    const char *file, *text;
    struct diagnosis diagnosis;
} symptoms[] = {
    { "proc/sys/user/max_user_namespaces",
      "0",
      { "user namespaces are turned off",
        "turn them on with `sudo sysctl -w user.max_user_namespaces=15000`" } },
    { "proc/sys/kernel/unprivileged_userns_clone",
      "0",
      { "user namespaces are turned off for ordinary users",
        "run `sudo sysctl -w kernel.unprivileged_userns_clone=1`, or run mcpassay as root" } },
    { ".dockerenv", NULL, { NULL, NULL } },
    { "run/.containerenv", NULL, { NULL, NULL } },
    { "run/secrets/kubernetes.io", NULL, { NULL, NULL } },
    { "run/systemd/container", NULL, { NULL, NULL } },
    { "proc/sys/kernel/apparmor_restrict_unprivileged_userns",
      "1",
      { "AppArmor restricts user namespaces, as Ubuntu does from 23.10",
        "give mcpassay-worker an AppArmor profile with the `userns,` rule, run `sudo sysctl -w "
        "kernel.apparmor_restrict_unprivileged_userns=0`, or run mcpassay as root" } },
};

static const struct diagnosis container = {
    "this is a container, and it doesn't allow nested namespaces",
    "start it with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined "
    "--security-opt systempaths=unconfined`, or use a daemon on the host with --socket",
};
static const struct diagnosis filtered = {
    "a seccomp filter, as container engines and hardened services set, forbids namespaces",
    "lift the filter (Docker: `--security-opt seccomp=unconfined`; systemd: "
    "`RestrictNamespaces=no`), or use a daemon outside it with --socket",
};
static const struct diagnosis old_kernel = {
    "the kernel lacks a feature that the sandbox needs",
    "use Linux 5.12 or later, with user namespaces, seccomp, overlayfs and veth",
};
static const struct diagnosis exhausted = {
    "the host's limit on namespaces is reached, or is zero",
    "raise the `user.max_*_namespaces` settings with sysctl",
};

static bool shows(int root, const struct symptom *symptom)
{
    scoped_buf struct buf text = { 0 };
    struct error ignored;

    if (!symptom->text)
        return faccessat(root, symptom->file, F_OK, 0) == 0;
    return file_read(root, symptom->file, KIB, &text, &ignored) == 0 &&
           slice_is(slice_trim(buf_slice(&text)), symptom->text);
}

struct diagnosis diagnose_host(int root, int error_code)
{
    scoped_buf struct buf status = { 0 };
    struct error ignored;

    if (error_code == ENOSYS || error_code == ENODEV || error_code == EOPNOTSUPP)
        return old_kernel;
    if (error_code != EPERM && error_code != EACCES && error_code != ENOSPC && error_code != EROFS)
        return (struct diagnosis){ NULL, NULL };
    for (size_t i = 0; i < ARRAY_LEN(symptoms); i++)
        if (shows(root, &symptoms[i]))
            return symptoms[i].diagnosis.cause ? symptoms[i].diagnosis : container;
    if (error_code == ENOSPC)
        return exhausted;
    (void)file_read(root, "proc/self/status", 64 * KIB, &status, &ignored);
    return strstr(buf_str(&status), "Seccomp:\t2") ? filtered : (struct diagnosis){ NULL, NULL };
}
