#include <fcntl.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/job.h"
#include "tests/unit/unit.h"

static struct error err;

/* A valid job with more members, written with ' for ". Later members override earlier ones. */
static int read_with(const char *members, const char *mounted, struct job *ret)
{
    scoped_free char *text = xformat("{'command':['x'],'argv':['/x'],'probe':'all',%s}", members);
    for (char *c = text; (c = strchr(c, '\''));)
        *c = '"';
    scoped_json cJSON *json = json_parse_builtin(text);
    scoped_fd int fd = mounted ? open(mounted, O_PATH | O_CLOEXEC) : -1;
    int result = job_from_json(json, &fd, mounted != NULL, ret, &err);
    assert_true(!mounted || (fd < 0) == (result == 0));
    return result;
}

TEST(a_job_survives_the_round_trip)
{
    struct job job, again;
    assert_int_equal(
        read_with("'argv':[{'base64':'/w=='}],'cwd':'/srv/a','realEnv':['A=b=c'],"
                  "'mounts':[{'path':'/srv/a','role':'project'}],"
                  "'links':[{'path':'/srv/b','target':'a'}],'limits':{'callMs':5},"
                  "'install':{'installer':'/usr/bin/npm','packages':['p@1']},"
                  "'upstream':{'insecure':true,'registries':[{'url':'https://r.example/'}]}",
                  "/usr", &job),
        0);
    scoped_json cJSON *json = job_to_json(&job);
    int fd = fd_take(&job.mounts[0].fd);
    assert_int_equal(job_from_json(json, &fd, 1, &again, &err), 0);
    assert_string_equal(again.argv.items[0], "\xff");
    assert_string_equal(again.real_env.items[0], "A=b=c");
    assert_string_equal(again.links[0].target, "a");
    assert_string_equal(again.upstream.registries[0].url, "https://r.example/");
    assert_true(again.sandboxed && again.upstream.insecure);
    assert_int_equal(again.limits.call_ms, 5);
    assert_int_equal(again.limits.start_ms, 60000);
    job_free(&job);
    job_free(&again);
}

TEST(bad_jobs_are_refused_with_the_cause)
{
    static const struct {
        const char *members, *mounted, *cause;
    } cases[] = {
        { "'argv':[]", NULL, "no command" },
        { "'argv':'x'", NULL, "\"argv\" must be an array" },
        { "'argv':[{'base64':'YQBi'}]", NULL, "without NUL" },
        { "'sandboxed':'no'", NULL, "true or false" },
        { "'probe':'some'", NULL, "\"probe\"" },
        { "'cwd':'a'", NULL, "absolute" },
        { "'package':'/a/../b'", NULL, "absolute" },
        { "'limits':{'processes':0}", NULL, "processes must be from" },
        { "'limits':{'totalMs':1e300}", NULL, "totalMs must be from" },
        { "'settings':['A B=1']", NULL, "not a variable's name" },
        { "'settings':['A=1'],'canaries':['A']", NULL, "given twice" },
        { "'allowHosts':['a.example:443']", NULL, "not a host" },
        { "'install':{'installer':'/npm','packages':['--x']}", NULL, "not a package" },
        { "'upstream':{'registries':[{'url':'file:///a'}]}", NULL, "neither http" },
        { "'upstream':{'registries':[{'url':'http://u:p@r.example/'}]}", NULL, "credentials" },
        { "'upstream':{'registries':[{'url':'http://r.example/','authorization':'a\\nb'}]}", NULL,
          "control character" },
        { "'mounts':[{'path':'/srv/a','role':'extra'}]", NULL, "1 mounts but 0 descriptors" },
        { "'mounts':[{'path':'/','role':'extra'}]", "/usr", "never mounted" },
        { "'mounts':[{'path':'/etc/a','role':'extra'}]", "/usr", "never mounted" },
        { "'mounts':[{'path':'/srv/a','role':'extra'}]", "/proc", "kernel's" },
        { "'mounts':[{'path':'/srv/a','role':'extra'}]", "/dev/null", "regular file" },
        { "'mounts':[{'path':'/srv/a','role':'project'}]", "/bin/sh", "not a folder" },
        { "'links':[{'path':'/etc/passwd','target':'a'}]", NULL, "no link" },
        { "'links':[{'path':'/srv','target':'/'}],'mounts':[{'path':'/srv/a','role':'extra'}]",
          "/usr", "no link" },
        { "'links':[{'path':'/a','target':'/'},{'path':'/a/b','target':'c'}]", NULL, "no link" },
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct job job;
        assert_true(read_with(cases[i].members, cases[i].mounted, &job) < 0);
        assert_contains(err.text, cases[i].cause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_survives_the_round_trip),
        cmocka_unit_test(bad_jobs_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
