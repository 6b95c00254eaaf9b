#include "sandbox/fs/skeleton.h"

#include <fcntl.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/fs/inroot.h"

#define TEXT_OF(value) #value
#define NUMBER_TEXT(macro) TEXT_OF(macro)
#define ID NUMBER_TEXT(SANDBOX_UID)

static const char *const folders[] = {
    "/proc", "/sys", "/dev/pts", "/dev/shm", "/tmp", "/var/tmp", "/run", "/opt", (SANDBOX_HOME),
};

static const struct {
    const char *path, *text;
} files[] = {
    { "/etc/passwd", "root:x:0:0:root:/root:/bin/bash\n"
                     "nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin\n" SANDBOX_USER
                     ":x:" ID ":" ID "::" SANDBOX_HOME ":/bin/bash\n" },
    { "/etc/group", "root:x:0:\nnogroup:x:65534:\n" SANDBOX_USER ":x:" ID ":\n" },
    { "/etc/hostname", SANDBOX_HOSTNAME "\n" },
    { "/etc/hosts", "127.0.0.1 localhost\n127.0.1.1 " SANDBOX_HOSTNAME "\n::1 localhost\n" },
    { "/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n" },
    { "/etc/machine-id", "5b1e7c0a94d2436f8a3c61e0d7f24b98\n" },
    { "/etc/timezone", "Etc/UTC\n" },
}, links[] = {
    { "/dev/fd", "/proc/self/fd" },
    { "/dev/stdin", "/proc/self/fd/0" },
    { "/dev/stdout", "/proc/self/fd/1" },
    { "/dev/stderr", "/proc/self/fd/2" },
    { "/dev/ptmx", "pts/ptmx" },
    { "/var/run", "/run" },
    { "/etc/mtab", "/proc/self/mounts" },
    { "/etc/os-release", "/usr/lib/os-release" },
    { "/etc/localtime", "/usr/share/zoneinfo/Etc/UTC" },
    { "/etc/ssl/cert.pem", SANDBOX_CA_BUNDLE },
    { "/etc/pki/tls/certs/ca-bundle.crt", SANDBOX_CA_BUNDLE },
};

/* These say nothing of the host or its users. */
static const char *const copied_files[] = { "/etc/ld.so.cache", "/etc/services", "/etc/protocols" };
static const char *const copied_links[] = { "/bin", "/sbin", "/lib", "/lib32", "/lib64" };

static int plant_fixed(int root, struct error *err)
{
    for (size_t i = 0; i < ARRAY_LEN(folders); i++)
        if (inroot_make_folder(root, folders[i], err) < 0)
            return pass_on(err);
    for (size_t i = 0; i < ARRAY_LEN(files); i++)
        if (inroot_write(root, files[i].path, slice_str(files[i].text), 0644, err) < 0)
            return pass_on(err);
    for (size_t i = 0; i < ARRAY_LEN(links); i++)
        if (inroot_link(root, links[i].path, links[i].text, err) < 0)
            return pass_on(err);
    return 0;
}

static int plant_copies(int root, struct error *err)
{
    for (size_t i = 0; i < ARRAY_LEN(copied_files); i++) {
        scoped_buf struct buf bytes = { 0 };
        if (file_read(AT_FDCWD, copied_files[i], 16 * MIB, &bytes, err) == 0 &&
            inroot_write(root, copied_files[i], buf_slice(&bytes), 0644, err) < 0)
            return pass_on(err);
    }
    for (size_t i = 0; i < ARRAY_LEN(copied_links); i++) {
        scoped_free char *target = link_target(AT_FDCWD, copied_links[i]);
        if (target && inroot_link(root, copied_links[i], target, err) < 0)
            return pass_on(err);
    }
    return 0;
}

int skeleton_plant_network(const struct rootfs *rootfs, const char *resolver, const char *ca_pem,
                           struct error *err)
{
    scoped_free char *resolv_conf = xformat("nameserver %s\n", resolver);

    if (inroot_write(rootfs->root, "/etc/resolv.conf", slice_str(resolv_conf), 0644, err) < 0)
        return pass_on(err);
    return inroot_write(rootfs->root, SANDBOX_CA_BUNDLE, slice_str(ca_pem), 0644, err);
}

int skeleton_plant(const struct rootfs *rootfs, const struct job *job, struct error *err)
{
    int root = rootfs->root;

    if (plant_fixed(root, err) < 0 || plant_copies(root, err) < 0)
        return pass_on(err);
    for (size_t i = 0; i < job->link_count; i++) {
        const struct job_link *link = &job->links[i];
        if (!shares_find(rootfs->shares, link->path) &&
            inroot_link(root, link->path, link->target, err) < 0 && err->code != EEXIST)
            return pass_on(err);
    }
    return 0;
}
