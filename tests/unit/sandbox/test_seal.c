/* Each probe runs in a child of its own: unsealed, where it must work, and then under each seal. */
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/identity.h"
#include "sandbox/seal/seal.h"

#define UNSEALED 0
#define WITH_FILES (SEAL_WATCHER | SEAL_REMOTE | SEAL_GATEWAY)
#define EVERY_ROLE (WITH_FILES | SEAL_READER | SEAL_HOST)
#define SET_UP_FAILED 2

/* The leak checker needs to trace and to open files. */
#ifdef __SANITIZE_ADDRESS__
#define FOR_LEAK_CHECKER(roles) (roles)
#else
#define FOR_LEAK_CHECKER(roles) 0
#endif

static char folder[] = "/tmp/seal-XXXXXX";
static char *bait, *cache_path;
static int cache = -1, test_handle = -1;
static pid_t test_pid;

static bool runs_a_program(void)
{
    return execl("/bin/true", "true", NULL) == 0 || errno != ENOSYS;
}

static bool forks(void)
{
    return fork() >= 0;
}

static bool traces(void)
{
    return ptrace(PTRACE_TRACEME, 0, 0, 0) == 0;
}

static bool mounts(void)
{
    return mount(NULL, "/", NULL, MS_PRIVATE, NULL) == 0;
}

static bool makes_a_namespace(void)
{
    return unshare(CLONE_NEWUTS) == 0;
}

static bool signals_another(void)
{
    return kill(test_pid, 0) == 0 || tgkill(test_pid, test_pid, 0) == 0 ||
           pidfd_send_signal(test_handle, 0, NULL, 0) == 0 ||
           fcntl(test_handle, F_SETOWN, test_pid) == 0;
}

static bool changes_a_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_DATA, &limit) == 0 && setrlimit(RLIMIT_DATA, &limit) == 0;
}

static bool outlives_its_parent(void)
{
    return prctl(PR_SET_PDEATHSIG, 0) == 0;
}

static bool reads_a_host_file(void)
{
    return open(bait, O_RDONLY) >= 0;
}

static bool climbs_out_of_the_cache(void)
{
    return openat(cache, "../bait", O_RDONLY) >= 0;
}

static bool writes_the_cache(void)
{
    return openat(cache, "draft", O_WRONLY | O_CREAT, 0600) >= 0 &&
           unlinkat(cache, "draft", 0) == 0;
}

static bool opens_a_unix_socket(void)
{
    int ends[2];
    return socket(AF_UNIX, SOCK_STREAM, 0) >= 0 || socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0;
}

static bool opens_an_ip_socket(void)
{
    return socket(AF_INET, SOCK_STREAM, 0) >= 0;
}

static bool reads_the_hosts_file(void)
{
    return open("/etc/hosts", O_RDONLY) >= 0;
}

#define PROBE(function, roles)                                                                     \
    {                                                                                              \
#function, (function), (roles)                                                             \
    }
#define OPENS_FILES (SEAL_HOST | FOR_LEAK_CHECKER(SEAL_READER))

static const struct probe {
    const char *name;
    bool (*succeeds)(void);
    unsigned roles; /* in which it does */
} probes[] = {
    PROBE(runs_a_program, 0),
    PROBE(forks, 0),
    PROBE(traces, FOR_LEAK_CHECKER(EVERY_ROLE)),
    PROBE(mounts, 0),
    PROBE(makes_a_namespace, 0),
    PROBE(signals_another, 0),
    PROBE(changes_a_limit, 0),
    PROBE(outlives_its_parent, FOR_LEAK_CHECKER(EVERY_ROLE)),
    PROBE(reads_a_host_file, OPENS_FILES),
    PROBE(climbs_out_of_the_cache, OPENS_FILES),
    PROBE(writes_the_cache, SEAL_GATEWAY),
    PROBE(opens_a_unix_socket, SEAL_WATCHER),
    PROBE(opens_an_ip_socket, EVERY_ROLE & ~SEAL_READER),
    PROBE(reads_the_hosts_file, OPENS_FILES | SEAL_REMOTE | SEAL_GATEWAY),
};

/* The child keeps every capability in a namespace of its own, so only the seal can stop it. */
static bool prepare(unsigned role)
{
    struct error err;

    if (identity_enter(&err) < 0)
        return false;
    cache = role == SEAL_WATCHER || role == SEAL_REMOTE ? -1 : open(cache_path, O_RDONLY);
    if ((role & WITH_FILES) && seal_files(role, &cache, &err) < 0)
        return false;
    return role == UNSEALED || seal_calls(role, &err) == 0;
}

static bool succeeds_in(unsigned role, const struct probe *probe)
{
    int status = 0;
    pid_t child = fork();

    if (child == 0)
        _exit(prepare(role) ? !probe->succeeds() : SET_UP_FAILED);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) != SET_UP_FAILED);
    return WEXITSTATUS(status) == 0;
}

TEST(every_probe_works_unsealed)
{
    for (size_t i = 0; i < ARRAY_LEN(probes); i++)
        if (!succeeds_in(UNSEALED, &probes[i]))
            fail_msg("%s", probes[i].name);
}

TEST(each_role_can_do_only_what_it_needs)
{
    for (unsigned role = 1; role & EVERY_ROLE; role <<= 1)
        for (size_t i = 0; i < ARRAY_LEN(probes); i++)
            if (succeeds_in(role, &probes[i]) != ((probes[i].roles & role) != 0))
                fail_msg("%s, in role %u", probes[i].name, role);
}

static bool grows(void)
{
    return mmap(NULL, 64 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
           MAP_FAILED;
}

static bool grows_only_to_its_bound(void)
{
    seal_bound_growth(100 * MIB);
    bool first = grows();
    return first && !grows();
}

TEST(growth_is_bounded)
{
    assert_true(succeeds_in(UNSEALED, &(struct probe){ .succeeds = grows_only_to_its_bound }));
}

static int set_bait(void **state __attribute__((unused)))
{
    assert_non_null(mkdtemp(folder));
    bait = xformat("%s/bait", folder);
    cache_path = xformat("%s/cache", folder);
    test_pid = getpid();
    test_handle = pidfd_open(test_pid, 0);
    return mknod(bait, S_IFREG | 0600, 0) || mkdir(cache_path, 0700);
}

static int remove_bait(void **state __attribute__((unused)))
{
    (void)unlinkat(AT_FDCWD, bait, 0);
    scoped_free char *draft = xformat("%s/draft", cache_path);
    (void)unlink(draft);
    return rmdir(cache_path) || rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_probe_works_unsealed),
        cmocka_unit_test(each_role_can_do_only_what_it_needs),
        cmocka_unit_test(growth_is_bounded),
    };
    return cmocka_run_group_tests(tests, set_bait, remove_bait);
}
