#include "daemon/cli/plan/uv_config.h"

#include "daemon/cli/plan/index_url.h"
#include "daemon/cli/plan/own_tools.h"
#include "daemon/cli/plan/route.h"
#include "daemon/cli/plan/text.h"
#include "daemon/cli/plan/toml.h"

/* What steers the choice of versions: the key in a file, which is also the option; its variable. */
static const char *const resolver_settings[][2] = {
    { "index-strategy", "UV_INDEX_STRATEGY" },
    { "resolution", "UV_RESOLUTION" },
    { "prerelease", "UV_PRERELEASE" },
    { "exclude-newer", "UV_EXCLUDE_NEWER" },
};

static void set_once(char **setting, const char *value)
{
    if (!*setting && value)
        *setting = xstrdup(value);
}

static void add_option_once(struct strlist *options, const char *key, const char *value)
{
    scoped_free char *start = xformat("--%s=", key);
    strlist_each(option, options)
        if (str_starts(option, start))
            return;
    if (value)
        strlist_add_owned(options, xformat("%s%s", start, value));
}

/* These go by an index's name alone, and a config could give that name to any URL. */
static const char *credential(const struct runner *runner, const char *index, unsigned traits,
                              const char *part)
{
    scoped_free char *name = variable_name(xformat("UV_INDEX_%s_%s", index, part));

    if (!runner->from_config || !(traits & INDEX_OF_COMMAND) || runner_assigned(runner, name))
        return runner_variable(runner, name);
    if (runner_variable(runner, name))
        strlist_add_owned(runner->runtime->layout->hints,
                          xformat("your %s is not sent to an index that a config names; read the "
                                  "entry, then audit it alone",
                                  name));
    return NULL;
}

void uv_config_add_index(const struct runner *runner, const char *index, unsigned traits,
                         struct python_settings *settings)
{
    size_t len = strcspn(index, "=:/");
    scoped_free char *name = xstrndup(index, index[len] == '=' ? len : 0);
    const char *user = credential(runner, name, traits, "USERNAME");
    const char *password = credential(runner, name, traits, "PASSWORD");
    scoped_free char *url =
        index_url_with(index[len] == '=' ? index + len + 1 : index, user, password);

    if (traits & INDEX_DEFAULT)
        set_once(&settings->index, url);
    else
        strlist_add_once(&settings->extra_indexes, url);
}

static void add_indexes_of(const struct runner *runner, const char *variable, unsigned traits,
                           struct python_settings *settings)
{
    scoped_strlist struct strlist indexes = { 0 };

    traits |= runner_assigned(runner, variable) ? INDEX_OF_COMMAND : 0;
    split_words(runner_variable(runner, variable), " \n", &indexes);
    strlist_each(index, &indexes)
        uv_config_add_index(runner, index, traits, settings);
}

static void add_variables(struct runner *runner, struct python_settings *settings)
{
    add_indexes_of(runner, "UV_DEFAULT_INDEX", INDEX_DEFAULT, settings);
    add_indexes_of(runner, "UV_INDEX_URL", INDEX_DEFAULT, settings);
    add_indexes_of(runner, "UV_INDEX", 0, settings);
    add_indexes_of(runner, "UV_EXTRA_INDEX_URL", 0, settings);
    split_words(runner_variable(runner, "UV_FIND_LINKS"), ",", &settings->find_links);
    split_words(runner_variable(runner, "UV_INSECURE_HOST"), " ", &settings->insecure_hosts);
    set_once(&settings->certificates, first_variable("SSL_CERT_FILE"));
    for (size_t i = 0; i < ARRAY_LEN(resolver_settings); i++)
        add_option_once(&runner->job->install.options, resolver_settings[i][0],
                        runner_variable(runner, resolver_settings[i][1]));
}

static bool is_true(const cJSON *table, const char *key)
{
    return str_eq(json_get_string(table, key), "true");
}

static void add_indexes(const struct runner *runner, const cJSON *file,
                        struct python_settings *settings)
{
    json_each(index, json_get_array(file, "index")) {
        const char *url = json_get_string(index, "url");
        if (!url || is_true(index, "explicit"))
            continue;
        scoped_free char *named = xformat("%s=%s", json_get_string(index, "name") ?: "", url);
        if (str_eq(json_get_string(index, "format"), "flat"))
            strlist_add(&settings->find_links, url);
        else
            uv_config_add_index(runner, named, is_true(index, "default") ? INDEX_DEFAULT : 0,
                                settings);
    }
    set_once(&settings->index, json_get_string(file, "index-url"));
    json_get_strings(file, "extra-index-url", &settings->extra_indexes);
    json_get_strings(file, "find-links", &settings->find_links);
    settings->no_index |= is_true(file, "no-index");
}

static int add_file(struct runner *runner, const char *path, struct python_settings *settings,
                    struct error *err)
{
    scoped_strlist struct strlist exceptions = { 0 };
    scoped_buf struct buf text = { 0 };
    scoped_json cJSON *file = NULL;

    if (!read_start(path, NULL, MIB, &text))
        return failure(err, ENOENT, "cannot read %s", path);
    if (toml_parse(buf_str(&text), &file, err) < 0)
        return failure_in(err, "%s", path);
    add_indexes(runner, file, settings);
    json_get_strings(file, "allow-insecure-host", &settings->insecure_hosts);
    set_once(&settings->proxy,
             json_get_string(file, "https-proxy") ?: json_get_string(file, "http-proxy"));
    json_get_strings(file, "no-proxy", &exceptions);
    if (!settings->no_proxy && exceptions.count > 0)
        settings->no_proxy = strlist_join(&exceptions, ",");
    for (size_t i = 0; i < ARRAY_LEN(resolver_settings); i++)
        add_option_once(&runner->job->install.options, resolver_settings[i][0],
                        json_get_string(file, resolver_settings[i][0]));
    return 0;
}

/* The user's, then the system's first. */
static void find_files(const struct runner *runner, struct strlist *out)
{
    const char *chosen = getenv("XDG_CONFIG_HOME"), *home = runner->runtime->layout->home;
    scoped_free char *own = str_starts(chosen, "/") ? xformat("%s/uv/uv.toml", chosen)
                                                    : xformat("%s/.config/uv/uv.toml", home ?: "");
    scoped_strlist struct strlist folders = { 0 };

    if (is_file(own, NULL))
        strlist_add(out, own);
    split_words(first_variable("XDG_CONFIG_DIRS") ?: "/etc/xdg", ":", &folders);
    strlist_add(&folders, "/etc");
    strlist_each(folder, &folders)
        if (folder[0] == '/' && is_file(folder, "uv/uv.toml")) {
            strlist_add_owned(out, path_resolve(folder, "uv/uv.toml"));
            break;
        }
}

/* Its help is the one place where uv tells. */
static int ask_default_index(const struct runner *runner, char **ret, struct error *err)
{
    scoped_strlist struct strlist argv = { 0 };
    scoped_buf struct buf help = { 0 };

    strlist_add(&argv, runner->job->install.installer);
    split_words("tool run --help", " ", &argv);
    if (own_tool_run(runner->runtime, &argv, NULL, &help, err) < 0)
        return pass_on(err);
    const char *option = strstr(buf_str(&help), "--index-url <");
    const char *url = option ? strstr(option, "<https://") : NULL;
    if (!url)
        return failure(err, ENOENT, "uv names no default index; set UV_DEFAULT_INDEX");
    *ret = xstrndup(url + 1, strcspn(url + 1, "> \n"));
    return 0;
}

int uv_config_read(struct runner *runner, const char *file, struct python_settings *settings,
                   struct error *err)
{
    scoped_strlist struct strlist files = { 0 };

    add_variables(runner, settings);
    file = file ?: runner_variable(runner, "UV_CONFIG_FILE");
    if (file && *file)
        strlist_add(&files, file);
    else if (!file && !str_in(runner_variable(runner, "UV_NO_CONFIG"), "1", "true", "yes", "on"))
        find_files(runner, &files);
    strlist_each(path, &files)
        if (add_file(runner, path, settings, err) < 0)
            return failure_in(err, "cannot learn uv's settings");
    return settings->index || settings->no_index ? 0
                                                 : ask_default_index(runner, &settings->index, err);
}
