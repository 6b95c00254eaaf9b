#include "daemon/cli/plan/steering.h"

#include "daemon/cli/plan/own_tools.h"
#include "daemon/cli/plan/script.h"

int steering_refuse(const struct runner *runner, const char *what, struct error *err)
{
    if (!runner->from_config)
        return 0;
    return failure(err, EPERM, "a config may not choose %s; read the entry, then audit it alone",
                   what);
}

int steering_check_runner(const struct runner *runner, struct error *err)
{
    if (!runner->from_config || own_tool_is_installed(runner->runtime, runner->path))
        return 0;
    scoped_free char *what = xformat("a runner that is not on your PATH (%s)", runner->path);
    return steering_refuse(runner, what, err);
}

static bool is_installed_python(const struct runner *runner, const char *request)
{
    if (!strchr(request, '/')) {
        scoped_free char *program = own_tool_find(runner->runtime, request);
        return !program || is_python(request);
    }
    scoped_free char *path = path_resolve(runner->real_cwd, request);
    scoped_free char *inner = is_folder(path, NULL) ? path_resolve(path, "bin/python3") : NULL;
    scoped_free char *real = realpath(inner ?: path, NULL);
    return real && is_python(path_name(real)) && own_tool_is_installed(runner->runtime, real);
}

int steering_check_python(const struct runner *runner, const char *request, struct error *err)
{
    if (!runner->from_config || !request || is_installed_python(runner, request))
        return 0;
    scoped_free char *what = xformat("%s, which is not a Python on your PATH", request);
    return steering_refuse(runner, what, err);
}

int steering_check_local_index(const struct runner *runner, const char *path, struct error *err)
{
    scoped_free char *real = realpath(path, NULL);

    if (!real || layout_may_infer(runner->runtime->layout, real))
        return 0;
    scoped_free char *what = xformat("%s as an index, since it may hold private files", real);
    return steering_refuse(runner, what, err);
}
