/* The daemon's config, quantities, and what installing reads: TOML, npmrc and an index's pages. */
#include <grp.h>

#include "daemon/cli/plan/npmrc.h"
#include "daemon/cli/plan/toml.h"
#include "daemon/common/quantity.h"
#include "daemon/server/config.h"
#include "sandbox/net/gateway/index_page.h"
#include "tests/fuzz/fuzz.h"

/* Stands in for the C library's, which could ask the host's name services. */
struct group *getgrnam(const char *name)
{
    static struct group admins = { .gr_gid = 4000 };
    return str_eq(name, "admins") ? &admins : NULL;
}

static void check_config(struct slice text)
{
    struct error err = { 0 };
    struct config config;

    if (!accepted(config_parse(text, &config, &err), &err)) {
        REQUIRE(str_starts(err.text, "line "));
        return;
    }
    REQUIRE(config.workers >= 0 && config.workers <= CONFIG_MAX_WORKERS && config.user_jobs > 0);
    strlist_each(host, &config.live_hosts)
        REQUIRE(job_host_is_valid(host));
    config_free(&config);
}

static void check_toml(const char *text)
{
    scoped_json cJSON *tree = NULL;
    struct error err = { 0 };

    if (accepted(toml_parse(text, &tree, &err), &err))
        REQUIRE(cJSON_IsObject(tree));
}

static void check_npmrc(struct slice text)
{
    struct npmrc npmrc = { 0 };
    struct error err = { 0 };
    struct job job;

    job_init(&job);
    if (accepted(npmrc_add_file(&npmrc, text, &err), &err))
        npmrc_registries(&npmrc, &job.upstream);
    for (size_t i = 0; i < job.upstream.registry_count; i++)
        REQUIRE(job.upstream.registries[i].url);
    job_free(&job);
    npmrc_free(&npmrc);
}

static void check_quantity(const char *text, enum unit unit)
{
    const int64_t least = 1, most = (int64_t)1 << 40;
    struct error err = { 0 };
    int64_t value;

    if (accepted(quantity_parse(text, unit, least, most, &value, &err), &err))
        REQUIRE(value >= least && value <= most);
}

static void check_index_page(struct slice page)
{
    scoped_strlist struct strlist links = { 0 };

    index_page_links(page, "https", &links);
    strlist_each(link, &links)
        REQUIRE(strstr(link, "://") && !strchr(link, '#'));
}

FUZZ_TARGET(settings, FUZZ_BYTES)
{
    scoped_free char *text = text_of(input);

    check_config(input);
    check_toml(text);
    check_npmrc(input);
    for (enum unit unit = UNIT_COUNT; unit <= UNIT_BYTES; unit++)
        check_quantity(text, unit);
    check_index_page(input);
}
