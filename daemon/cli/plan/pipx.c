#include "daemon/cli/plan/pipx.h"

#include <ctype.h>

#include "daemon/cli/plan/own_tools.h"
#include "daemon/cli/plan/python_install.h"
#include "daemon/cli/plan/route.h"
#include "daemon/cli/plan/script.h"
#include "daemon/cli/plan/steering.h"
#include "daemon/cli/plan/text.h"

extern const char pip_settings_py[];

struct pipx {
    const char *spec, *python;
    struct strlist with;
    struct strlist pip_arguments; /* each still to be split as a shell would */
};

static void pipx_free(struct pipx *pipx)
{
    strlist_free(&pipx->with);
    strlist_free(&pipx->pip_arguments);
}

static bool take_option(struct runner *runner, struct pipx *pipx)
{
    const char *value;

    if (str_in(*runner->words, "-q", "--quiet", "-v", "--verbose", "--no-cache", "--global",
               "--fetch-missing-python")) {
        runner->words++;
        return true;
    }
    if ((value = runner_take(runner, "--spec")))
        pipx->spec = value;
    else if ((value = runner_take(runner, "--with")))
        strlist_add(&pipx->with, value);
    else if ((value = runner_take(runner, "--python")))
        pipx->python = value;
    else if ((value = runner_take(runner, "--pip-args")))
        strlist_add(&pipx->pip_arguments, value);
    else if ((value = runner_take(runner, "--index-url", "-i")))
        strlist_add_owned(&pipx->pip_arguments, xformat("--index-url=%s", value));
    return value || runner_take(runner, "--backend");
}

/* By default, the one that pipx itself runs on. */
static int choose_python(struct runner *runner, const char *request, struct error *err)
{
    scoped_strlist struct strlist shebang = { 0 };

    if (!request && is_python(path_name(runner->path)))
        request = runner->path;
    if (!request && read_shebang(runner->path, &shebang) &&
        is_python(path_name(shebang.items[skip_env(&shebang)])))
        request = shebang.items[skip_env(&shebang)];
    request = request ?: "python3";
    scoped_free char *name =
        xformat("%s%s", isdigit((unsigned char)request[0]) ? "python" : "", request);
    scoped_free char *path = strchr(request, '/') ? path_resolve(runner->real_cwd, request)
                                                  : own_tool_find(runner->runtime, name);
    return path ? python_install_interpreter(runner, path, err)
                : failure(err, ENOENT, "there is no %s on PATH", name);
}

/* `arguments` are the command's. With NULL, its variables are left out too. */
static int ask_pip(const struct runner *runner, const struct strlist *arguments, cJSON **ret,
                   struct error *err)
{
    static const char *const heeded[] = { "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS",
                                          "PIP_NO_INDEX", "PIP_TRUSTED_HOST" };
    scoped_strlist struct strlist argv = { 0 }, env = { 0 };
    scoped_buf struct buf answer = { 0 };

    for (size_t i = 0; arguments && i < ARRAY_LEN(heeded); i++)
        if (runner_assigned(runner, heeded[i]))
            strlist_add_owned(&env,
                              xformat("%s=%s", heeded[i], runner_assigned(runner, heeded[i])));
    strlist_add(&argv, runner->job->install.python);
    split_words("-I -B -c", " ", &argv);
    strlist_add(&argv, pip_settings_py);
    if (arguments)
        strlist_extend(&argv, arguments);
    if (own_tool_run(runner->runtime, &argv, &env, &answer, err) < 0 ||
        json_parse(buf_slice(&answer), NULL, ret, err) < 0)
        return failure_in(err, "cannot learn pip's settings; check that this Python has pip, and "
                               "that pip takes its pip.conf and any --pip-args");
    return 0;
}

/* pip takes any abbreviation of an option, so what counts is how the command changes its answer. */
static int check_choices(const struct runner *runner, const struct pipx *pipx, const cJSON *pip,
                         struct error *err)
{
    static const char *const keys[] = { "cert", "trusted_hosts", "proxy" };
    scoped_json cJSON *own = NULL;

    if (!runner->from_config ||
        (pipx->pip_arguments.count == 0 && !runner_assigned(runner, "PIP_TRUSTED_HOST")))
        return 0;
    if (ask_pip(runner, NULL, &own, err) < 0)
        return pass_on(err);
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        if (!json_equal(json_get(pip, keys[i]), json_get(own, keys[i])))
            return steering_refuse(runner, "pip's certificates or proxy", err);
    return 0;
}

static int apply_settings(struct runner *runner, const cJSON *pip, struct error *err)
{
    scoped_python_settings struct python_settings settings = {
        .index = xstrdup(json_get_string(pip, "index_url") ?: ""),
        .no_index = json_get_bool(pip, "no_index") || json_get_int(pip, "no_index", 0),
    };
    const char *proxy = json_get_string(pip, "proxy");
    const char *certificates =
        json_get_string(pip, "cert") ?: first_variable("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE");

    if (json_first(json_get(pip, "packages")) || json_first(json_get(pip, "requirements")) ||
        json_first(json_get(pip, "editables")))
        return failure(err, EINVAL, "packages in --pip-args are not supported; use --with");
    settings.proxy = proxy && *proxy ? xstrdup(proxy) : NULL;
    settings.certificates = certificates ? xstrdup(certificates) : NULL;
    json_get_strings(pip, "extra_index_urls", &settings.extra_indexes);
    json_get_strings(pip, "find_links", &settings.find_links);
    json_get_strings(pip, "trusted_hosts", &settings.insecure_hosts);
    if (json_get_bool(pip, "pre") || json_get_int(pip, "pre", 0))
        strlist_add(&runner->job->install.options, "--pre");
    runner->job->install.manager = xstrdup("pip");
    runner->job->install.installer = path_resolve("/", json_get_string(pip, "pip") ?: "");
    return python_install_settings(runner, &settings, err);
}

int pipx_plan(struct runner *runner, struct error *err)
{
    __attribute__((cleanup(pipx_free))) struct pipx pipx = { 0 };
    scoped_json cJSON *pip = NULL;

    while (runner_at_option(runner))
        if (!take_option(runner, &pipx))
            return runner_refuse_option(runner, *runner->words, err);
    if (!pipx.spec && str_ends(*runner->words, ".py"))
        return 0; /* a script, which pipx is left to run */
    if (steering_check_python(runner, pipx.python, err) < 0 ||
        python_install_packages(runner, pipx.spec, &pipx.with, err) < 0 ||
        choose_python(runner, pipx.python ?: getenv("PIPX_DEFAULT_PYTHON"), err) < 0 ||
        ask_pip(runner, &pipx.pip_arguments, &pip, err) < 0 ||
        check_choices(runner, &pipx, pip, err) < 0)
        return pass_on(err);
    return apply_settings(runner, pip, err);
}
