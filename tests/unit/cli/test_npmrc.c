#include "daemon/cli/plan/npmrc.h"

#include <time.h>

#include "proto/base/alloc.h"
#include "tests/unit/unit.h"

static void expect_registry(const char *file, const char *url, const char *authorization)
{
    struct npmrc npmrc = { 0 };
    struct error err;
    struct job job;
    job_init(&job);
    assert_int_equal(npmrc_add_file(&npmrc, slice_str(file), &err), 0);
    npmrc_registries(&npmrc, &job.upstream);
    assert_int_equal(job.upstream.registry_count, 1);
    const struct job_registry *registry = job.upstream.registries;
    assert_string_equal(registry->url, url);
    assert_string_equal(registry->authorization ? registry->authorization : "", authorization);
    job_free(&job);
    npmrc_free(&npmrc);
}

TEST(files_are_read_as_people_save_them)
{
    static const char *const files[] = {
        "registry=https://r.example/npm/\n//r.example/npm/:_authToken=t==",
        "\xEF\xBB\xBFregistry=https://r.example/npm\r\n//r.example/npm/:_authToken=t==\r\n",
        "; mine\r# too\r\r  registry = \"https://r.example/npm/\" \r//r.example/:_authToken='t=='",
        "registry=https://R.example:443/npm/ ; ours\n//r.example/npm:_authToken=\"t==\" # old\n",
        "registry=x\nregistry=https://r.example/npm/${UNSET?}\n//${NPM_HOST}/:_authToken=${NPM_T}",
        "registry=https://r.example/npm/\n//r.example/:_authToken=t==\n[other]\nregistry=x",
    };
    assert_int_equal(setenv("NPM_T", "t==", 1) | setenv("NPM_HOST", "r.example", 1), 0);
    for (size_t i = 0; i < ARRAY_LEN(files); i++)
        expect_registry(files[i], "https://r.example/npm/", "Bearer t==");
}

TEST(basic_credentials_have_three_spellings)
{
    expect_registry("registry=http://r.example\n//r.example/:_auth=dTpwQA==", "http://r.example/",
                    "Basic dTpwQA==");
    expect_registry(
        "registry=http://r.example\n//r.example/:username=u\n//r.example/:_password=cEA=",
        "http://r.example/", "Basic dTpwQA==");
    expect_registry("@a:registry=http://u:p%40@r.example", "http://r.example/", "Basic dTpwQA==");
}

TEST(credentials_stay_with_their_registry)
{
    expect_registry("registry=https://r.example.test:81/a/\n//r.example/:_authToken=1\n"
                    "//r.example.test/:_authToken=2\n//r.example.test:81/ab/:_authToken=3",
                    "https://r.example.test:81/a/", "");
}

TEST(lists_and_variables_override_earlier_sources)
{
    struct npmrc npmrc = { 0 };
    struct error err;
    assert_int_equal(npmrc_add_file(&npmrc, slice_str("ca[]=old\nstrict-ssl\nproxy=p"), &err), 0);
    assert_int_equal(npmrc_add_file(&npmrc, slice_str("ca[]=a\nca[]=b\nproxy=null"), &err), 0);
    npmrc_add_environment(&npmrc,
                          (char *[]){ "NPM_CONFIG_STRICT_SSL=false", "npm_config_ca=", NULL });
    assert_string_equal(npmrc_get(&npmrc, "ca"), "a\nb");
    assert_string_equal(npmrc_get(&npmrc, "strict-ssl"), "false");
    assert_null(npmrc_get(&npmrc, "proxy"));
    assert_int_equal(npmrc_add_file(&npmrc, slice_of("\xFF\xFEr\0", 4), &err), -EILSEQ);
    npmrc_free(&npmrc);
}

/* The sanitizer build is unoptimised too. */
#ifdef __SANITIZE_ADDRESS__
#define MOST_SECONDS 30
#else
#define MOST_SECONDS 3
#endif

static void expect_prompt_reading(const char *start, const char *repeated)
{
    scoped_buf struct buf text = { 0 };
    struct npmrc npmrc = { 0 };
    struct error err;
    struct job job;
    clock_t began = clock();

    buf_add_str(&text, "//r.example/:_authToken=t\nregistry=https://r.example/");
    buf_add_str(&text, start);
    while (text.len < MIB)
        buf_add_str(&text, repeated);
    job_init(&job);
    assert_int_equal(npmrc_add_file(&npmrc, buf_slice(&text), &err), 0);
    npmrc_registries(&npmrc, &job.upstream);
    assert_string_equal(job.upstream.registries->authorization, "Bearer t");
    assert_in_range(clock() - began, 0, MOST_SECONDS * CLOCKS_PER_SEC);
    job_free(&job);
    npmrc_free(&npmrc);
}

TEST(the_largest_file_is_read_promptly)
{
    expect_prompt_reading("", "a/");
    expect_prompt_reading("\nkey=", "${");
    expect_prompt_reading("\n", "ca[]=a\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_are_read_as_people_save_them),
        cmocka_unit_test(basic_credentials_have_three_spellings),
        cmocka_unit_test(credentials_stay_with_their_registry),
        cmocka_unit_test(lists_and_variables_override_earlier_sources),
        cmocka_unit_test(the_largest_file_is_read_promptly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
