#include "tests/unit/unit.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/base/fd.h"
#include "sandbox/diagnose.h"
#include "sandbox/fs/inroot.h"

static int remove_entry(const char *path, const struct stat *st, int kind, struct FTW *place)
{
    (void)st;
    (void)kind;
    (void)place;
    return remove(path);
}

static struct diagnosis on_host_with(const char *path, const char *text, int error_code)
{
    char folder[] = "/tmp/host-XXXXXX";
    struct error err;

    assert_non_null(mkdtemp(folder));
    scoped_fd int root = open(folder, O_PATH | O_CLOEXEC);
    assert_int_equal(inroot_write(root, path, slice_str(text), 0644, &err), 0);
    struct diagnosis diagnosis = diagnose_host(root, error_code);
    assert_int_equal(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    return diagnosis;
}

TEST(each_restriction_is_named_with_its_cure)
{
    const char *apparmor = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

    assert_contains(on_host_with(apparmor, "1\n", EPERM).cause, "AppArmor");
    assert_contains(on_host_with(apparmor, "1\n", EACCES).cure, "userns");
    assert_contains(on_host_with("/proc/sys/kernel/unprivileged_userns_clone", "0\n", EPERM).cure,
                    "unprivileged_userns_clone=1");
    assert_contains(on_host_with("/.dockerenv", "", EPERM).cause, "container");
    assert_contains(on_host_with("/proc/self/status", "Seccomp:\t2\n", EPERM).cause, "seccomp");
    assert_contains(on_host_with("/other", "", ENOSYS).cure, "Linux 5.12");
}

TEST(nothing_is_blamed_without_a_sign)
{
    assert_null(on_host_with("/proc/sys/user/max_user_namespaces", "1000\n", EPERM).cause);
    assert_null(on_host_with("/.dockerenv", "", ENOENT).cause);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_restriction_is_named_with_its_cure),
        cmocka_unit_test(nothing_is_blamed_without_a_sign),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
