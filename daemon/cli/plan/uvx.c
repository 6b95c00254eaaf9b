#include "daemon/cli/plan/uvx.h"

#include <ctype.h>

#include "daemon/cli/plan/own_tools.h"
#include "daemon/cli/plan/steering.h"
#include "daemon/cli/plan/text.h"
#include "daemon/cli/plan/uv_config.h"

struct uvx {
    const char *from, *python, *config_file;
    struct strlist with;
    struct python_settings settings;
};

static void uvx_free(struct uvx *uvx)
{
    strlist_free(&uvx->with);
    python_settings_free(&uvx->settings);
}

/* These change what uv prints or caches, and not what ends up running. */
static bool take_idle_option(struct runner *runner)
{
    const char *word = *runner->words;

    if ((word[1] && word[1 + strspn(word + 1, "qvnU")] == '\0') ||
        str_in(word, "--quiet", "--verbose", "--isolated", "--no-cache", "--refresh", "--upgrade",
               "--reinstall", "--no-progress", "--native-tls", "--system-certs", "--offline",
               "--no-env-file", "--no-python-downloads", "--no-build", "--compile-bytecode",
               "--managed-python", "--no-managed-python", "--no-sources", "--preview")) {
        runner->words++;
        return true;
    }
    return runner_take(runner, "--color", "--cache-dir", "--link-mode", "--refresh-package",
                       "--reinstall-package", "--upgrade-package", "-P", "--python-preference");
}

/* A comma parts two packages unless it lies among extras or between two bounds. */
static void split_packages(const char *list, struct strlist *out)
{
    const char *start = list;
    bool in_extras = false;

    for (const char *c = list; *c; c++) {
        in_extras = *c == '[' || (in_extras && *c != ']');
        if (*c == ',' && !in_extras && isalnum((unsigned char)c[1 + strspn(c + 1, " ")])) {
            strlist_add_owned(out, xstrndup(start, (size_t)(c - start)));
            start = c + 1 + strspn(c + 1, " ");
        }
    }
    strlist_add(out, start);
}

static bool take_index_option(struct runner *runner, struct uvx *uvx)
{
    const char *word = *runner->words, *value;

    if ((value = runner_take(runner, "--default-index", "--index-url", "-i")))
        uv_config_add_index(runner, value, INDEX_OF_COMMAND | INDEX_DEFAULT, &uvx->settings);
    else if ((value = runner_take(runner, "--index", "--extra-index-url")))
        uv_config_add_index(runner, value, INDEX_OF_COMMAND, &uvx->settings);
    else if ((value = runner_take(runner, "--find-links", "-f")))
        strlist_add(&uvx->settings.find_links, value);
    else if ((value = runner_take(runner, "--allow-insecure-host", "--trusted-host")))
        strlist_add(&uvx->settings.insecure_hosts, value);
    else if ((value = runner_take(runner, "--index-strategy", "--resolution", "--prerelease",
                                  "--exclude-newer", "--exclude-newer-package", "--fork-strategy")))
        strlist_add_owned(&runner->job->install.options,
                          xformat("%.*s=%s", (int)strcspn(word, "="), word, value));
    return value != NULL;
}

static bool take_option(struct runner *runner, struct uvx *uvx)
{
    const char *word = *runner->words, *value;

    if (str_in(word, "--no-index", "--no-config")) {
        uvx->settings.no_index |= str_eq(word, "--no-index");
        uvx->config_file = str_eq(word, "--no-config") ? "" : uvx->config_file;
        runner->words++;
        return true;
    }
    if ((value = runner_take(runner, "--from")))
        uvx->from = value;
    else if ((value = runner_take(runner, "--with", "-w")))
        split_packages(value, &uvx->with);
    else if ((value = runner_take(runner, "--python", "-p")))
        uvx->python = value;
    else if ((value = runner_take(runner, "--config-file")))
        uvx->config_file = value;
    return value || take_index_option(runner, uvx) || take_idle_option(runner);
}

static int choose_python(struct runner *runner, const char *request, struct error *err)
{
    scoped_strlist struct strlist argv = { 0 };
    scoped_buf struct buf found = { 0 };

    /* uv would start the Python at a path, here on the host. */
    if (request && strchr(request, '/')) {
        scoped_free char *path = path_resolve(runner->real_cwd, request);
        scoped_free char *inner = is_folder(path, NULL) ? path_resolve(path, "bin/python3") : NULL;
        return python_install_interpreter(runner, inner ?: path, err);
    }
    strlist_add(&argv, runner->job->install.installer);
    split_words("python find --system --no-project --no-config --no-cache --offline --", " ",
                &argv);
    if (request)
        strlist_add(&argv, request);
    if (own_tool_run(runner->runtime, &argv, NULL, &found, err) < 0)
        return failure(err, ENOENT,
                       "uv finds no Python %s here, and an audit downloads none; add it with "
                       "`uv python install %s`",
                       request ?: "3", request ?: "3");
    buf_truncate(&found, strcspn(buf_str(&found), "\n"));
    return python_install_interpreter(runner, buf_str(&found), err);
}

/* Before the user's own settings are added. */
static int check_choices(const struct runner *runner, const struct uvx *uvx, struct error *err)
{
    const char *file = uvx->config_file ?: runner_assigned(runner, "UV_CONFIG_FILE");
    bool insecure =
        uvx->settings.insecure_hosts.count > 0 || runner_assigned(runner, "UV_INSECURE_HOST");

    if (((file && *file) || insecure) &&
        steering_refuse(runner, "uv's settings file or certificates", err) < 0)
        return pass_on(err);
    return steering_check_python(runner, uvx->python ?: runner_assigned(runner, "UV_PYTHON"), err);
}

int uvx_plan(struct runner *runner, struct error *err)
{
    __attribute__((cleanup(uvx_free))) struct uvx uvx = { 0 };
    struct job_install *install = &runner->job->install;
    scoped_free char *beside = path_resolve(runner->path, "../uv");

    while (runner_at_option(runner))
        if (!take_option(runner, &uvx))
            return runner_refuse_option(runner, *runner->words, err);
    if (check_choices(runner, &uvx, err) < 0 ||
        python_install_packages(runner, uvx.from, &uvx.with, err) < 0)
        return pass_on(err);

    install->manager = xstrdup("uv");
    install->installer =
        own_tool_find(runner->runtime, beside) ?: own_tool_find(runner->runtime, "uv");
    if (!install->installer)
        return failure(err, ENOENT, "there is no uv on PATH, apart from the audited project's");
    if (uv_config_read(runner, uvx.config_file, &uvx.settings, err) < 0 ||
        choose_python(runner, uvx.python ?: runner_variable(runner, "UV_PYTHON"), err) < 0)
        return pass_on(err);
    runtime_add(runner->runtime, install->installer);
    return python_install_settings(runner, &uvx.settings, err);
}
