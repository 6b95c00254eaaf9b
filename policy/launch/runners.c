#include "policy/launch/runners.h"

#include <string.h>

#include "policy/launch/words.h"
#include "proto/base/alloc.h"

#define NPM_VALUED                                                                                 \
    "--registry --userconfig --globalconfig --proxy --https-proxy --noproxy --cafile --cache "     \
    "--loglevel --prefix -w --workspace -C --dir --cwd --filter --node-options --allow-build"
#define PYTHON_VALUED                                                                              \
    "-p --python --directory --project --index --default-index -i --index-url --extra-index-url "  \
    "-f --find-links --env-file --with-requirements -r --requirement -c --constraint "             \
    "--constraints --overrides --cache-dir --config-file --extra --group --package --prerelease "  \
    "--resolution --index-strategy --exclude-newer --python-preference --refresh-package "         \
    "--reinstall-package --link-mode --color --allow-insecure-host --pip-args -t --target"
#define IMAGE_VALUED                                                                               \
    "-e --env --env-file -v --volume --mount -p --publish --name --network --net -w --workdir "    \
    "-u --user --entrypoint --platform --pull -l --label -h --hostname --add-host --cap-add "      \
    "--cap-drop --security-opt -m --memory --memory-swap --cpus --device --dns --gpus --ipc "      \
    "--pid --pids-limit --restart --runtime --shm-size --tmpfs --ulimit --userns --volumes-from "  \
    "--log-driver --log-opt --expose --group-add --link -a --attach --stop-signal --stop-timeout " \
    "--sysctl --cidfile -H --host --context -c --cpu-shares"
#define DENO_VALUED "-c --config --import-map --cert --location --seed -L --log-level"

enum operands {
    OPERANDS_COMMAND,
    OPERANDS_VALUE_THEN_COMMAND,
    OPERANDS_PACKAGE, /* whose program is started, unless an option named the package */
    OPERANDS_PACKAGES,
};

static const struct runner {
    const char *names, *verbs, *second_verbs, *valued;
    enum operands operands;
    enum ecosystem ecosystem;
    const char *package_options, *extra_options, *script_options;
    bool prefers_local;
} runners[] = {
    { "env cross-env", .valued = "-u --unset -C --chdir", .script_options = "-S --split-string" },
    { "sudo doas", .valued = "-u --user -g --group -C -D -h -p -r -t -T -U" },
    { "exec command nohup setsid time busybox call start if then else do { !", .valued = "-a" },
    { "nice ionice stdbuf", .valued = "-n -c -i -o -e" },
    { "wsl", .valued = "-d --distribution -u --user --cd" },
    { "dotenv", .valued = "-e -f -v" },
    { "timeout", .valued = "-k -s --signal --kill-after", OPERANDS_VALUE_THEN_COMMAND },
    { "poetry pipenv pdm conda mamba", "run", .valued = "-n --name -p --prefix -C --directory" },
    { "npx", NULL, NULL, NPM_VALUED, OPERANDS_PACKAGE, ECOSYSTEM_NPM, "-p --package", NULL,
      "-c --call", true },
    { "npm", "exec x", NULL, NPM_VALUED, OPERANDS_PACKAGE, ECOSYSTEM_NPM, "-p --package", NULL,
      "-c --call", true },
    { "bunx", NULL, NULL, NPM_VALUED, OPERANDS_PACKAGE, ECOSYSTEM_NPM, "-p --package",
      .prefers_local = true },
    { "bun", "x", NULL, NPM_VALUED, OPERANDS_PACKAGE, ECOSYSTEM_NPM, "-p --package",
      .prefers_local = true },
    { "pnpx", NULL, NULL, NPM_VALUED, OPERANDS_PACKAGE, ECOSYSTEM_NPM,
      .package_options = "-p --package" },
    { "pnpm yarn", "dlx", NULL, NPM_VALUED, OPERANDS_PACKAGE, ECOSYSTEM_NPM,
      .package_options = "-p --package" },
    { "npm pnpm yarn bun", "install i add", NULL, NPM_VALUED, OPERANDS_PACKAGES,
      .ecosystem = ECOSYSTEM_NPM },
    { "uvx", NULL, NULL, PYTHON_VALUED, OPERANDS_PACKAGE, ECOSYSTEM_PYTHON, "--from",
      .extra_options = "--with -w" },
    { "uv", "tool", "run", PYTHON_VALUED, OPERANDS_PACKAGE, ECOSYSTEM_PYTHON, "--from",
      .extra_options = "--with -w" },
    { "uv", "run", NULL, PYTHON_VALUED, OPERANDS_COMMAND, ECOSYSTEM_PYTHON,
      .extra_options = "--with -w --with-editable" },
    { "uv", "pip tool", "install", PYTHON_VALUED, OPERANDS_PACKAGES,
      .ecosystem = ECOSYSTEM_PYTHON },
    { "pipx", "run", NULL, PYTHON_VALUED, OPERANDS_PACKAGE, ECOSYSTEM_PYTHON,
      .package_options = "--spec" },
    { "pip pipx", "install", NULL, PYTHON_VALUED, OPERANDS_PACKAGES,
      .ecosystem = ECOSYSTEM_PYTHON },
    { "deno", "run x serve", NULL, DENO_VALUED, OPERANDS_PACKAGE, .ecosystem = ECOSYSTEM_DENO },
    { "deno", NULL, NULL, DENO_VALUED, OPERANDS_PACKAGE, .ecosystem = ECOSYSTEM_DENO },
    { "go", "run install", NULL, "-C -tags -ldflags -gcflags -mod", OPERANDS_PACKAGE,
      .ecosystem = ECOSYSTEM_GO },
    { "docker podman nerdctl", "run", NULL, IMAGE_VALUED, OPERANDS_PACKAGE,
      .ecosystem = ECOSYSTEM_IMAGE },
    { "docker podman nerdctl", "container", "run", IMAGE_VALUED, OPERANDS_PACKAGE,
      .ecosystem = ECOSYSTEM_IMAGE },
};

/* A comma parts two packages, unless it lies among one's extras or version bounds. */
static void add_specs(struct strlist *specs, const char *list)
{
    const char *start = list;
    bool in_extras = false;

    for (const char *at = list;; at++) {
        in_extras = *at == '[' || (in_extras && *at != ']');
        if (*at && (*at != ',' || in_extras || strchr("<>=!~", at[1])))
            continue;
        strlist_add_owned(specs, xstrndup(start, (size_t)(at - start)));
        if (!*at)
            return;
        start = at + 1;
    }
}

struct reading {
    const struct runner *runner;
    char *const *at;
    bool package_named, never_fetches;
};

static void read_options(struct reading *reading, struct run *run)
{
    const struct runner *runner = reading->runner;
    const char *lists[] = { runner->valued, runner->package_options, runner->extra_options,
                            runner->script_options };
    scoped_strlist struct strlist parts = { 0 };
    struct word_option option;

    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        if (lists[i])
            strlist_add(&parts, lists[i]);
    scoped_free char *valued = strlist_join(&parts, " ");
    while (words_take_option(&reading->at, valued, &option)) {
        reading->never_fetches |=
            runner->prefers_local && str_in(option.name, "--no", "--no-install");
        if (!option.value)
            continue;
        if (words_listed(option.name, runner->package_options)) {
            reading->package_named = true;
            strlist_add(&run->specs, option.value);
        } else if (words_listed(option.name, runner->extra_options)) {
            add_specs(&run->specs, option.value);
        } else if (words_listed(option.name, runner->script_options)) {
            run->script = option.value;
        }
    }
}

static bool read_verb(struct reading *reading, const char *verbs, struct run *run)
{
    if (!verbs)
        return true;
    read_options(reading, run);
    if (!words_listed(*reading->at, verbs))
        return false;
    reading->at++;
    return true;
}

static void read_operands(struct reading *reading, struct run *run)
{
    enum operands operands = reading->runner->operands;

    read_options(reading, run);
    while (operands == OPERANDS_PACKAGES && *reading->at) {
        if (!str_starts(*reading->at, ">") && !str_starts(*reading->at, "2>"))
            strlist_add(&run->specs, *reading->at);
        reading->at++;
        read_options(reading, run);
    }
    if (!*reading->at)
        return;
    if (operands == OPERANDS_PACKAGE && !reading->package_named)
        strlist_add(&run->specs, *reading->at);
    if (operands == OPERANDS_COMMAND && run->ecosystem == ECOSYSTEM_PYTHON &&
        strstr(*reading->at, "://"))
        strlist_add(&run->specs, *reading->at);
    run->command = reading->at +
                   (operands == OPERANDS_VALUE_THEN_COMMAND || run->ecosystem == ECOSYSTEM_IMAGE);
}

bool runner_read(const char *program, char *const *arguments, struct run *ret)
{
    for (size_t i = 0; i < ARRAY_LEN(runners); i++) {
        struct reading reading = { .runner = &runners[i], .at = arguments };
        struct run run = { .ecosystem = runners[i].ecosystem,
                           .prefers_local = runners[i].prefers_local };
        if (!words_listed(program, runners[i].names))
            continue;
        if (!read_verb(&reading, runners[i].verbs, &run) ||
            !read_verb(&reading, runners[i].second_verbs, &run)) {
            strlist_free(&run.specs);
            continue;
        }
        read_operands(&reading, &run);
        if (reading.never_fetches)
            strlist_free(&run.specs);
        *ret = run;
        return true;
    }
    return false;
}
