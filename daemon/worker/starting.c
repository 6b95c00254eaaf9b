#include "daemon/worker/starting.h"

#include "daemon/worker/next_try.h"
#include "daemon/worker/plain_values.h"
#include "daemon/worker/wants.h"
#include "proto/base/alloc.h"
#include "sandbox/decoys/environment.h"

#define MOST_ATTEMPTS 8
#define MOST_SUGGESTED_VARIABLES 4

static cJSON *learnt_event(struct starting *starting, const char *name)
{
    cJSON *event = evidence_event(&starting->worker->log, "learnt", 0);

    json_put_string(event, "name", name);
    return event;
}

static char *make_value(struct starting *starting, const char *name)
{
    const struct job *job = &starting->worker->job;
    const char *earlier = environment_get(&starting->made, name);

    if (earlier)
        return xstrdup(earlier);
    if (wants_is_secret(name))
        return environment_learn_canary(name, &starting->worker->log);
    return plain_value_for(name, buf_slice(&starting->watch.documents),
                           job->sandboxed ? sandbox_cwd(job) : NULL);
}

/* What is set already stays: the user's own variables, and the canaries that every job gets. */
static bool plant(struct starting *starting, const char *name, const char *source)
{
    scoped_free char *value =
        environment_get(starting->env, name) ? NULL : make_value(starting, name);

    if (!value)
        return false;
    scoped_free char *assignment = xformat("%s=%s", name, value);
    cJSON *event = learnt_event(starting, name);
    json_put_string(event, "source", source);
    if (!wants_is_secret(name))
        json_put_string(event, "value", value);
    if (strstr(value, PLAIN_VALUE_HOST))
        json_put_string(event, "host", PLAIN_VALUE_HOST);
    evidence_write(&starting->worker->log, event);
    environment_set(&starting->made, assignment);
    environment_set(starting->env, assignment);
    return true;
}

/* A second credential for one service could take the place of the user's. */
static bool has_rival(const struct strlist *given, const char *name)
{
    strlist_each(entry, given) {
        scoped_free char *other = xstrndup(entry, strcspn(entry, "="));
        if (wants_is_secret(other) && strncmp(other, name, strcspn(name, "_") + 1) == 0)
            return true;
    }
    return false;
}

static void guess(struct starting *starting, const struct strlist *names, const char *source)
{
    const struct job *job = &starting->worker->job;

    strlist_each(name, names) {
        bool has_own = has_rival(&job->canaries, name) || has_rival(&job->real_env, name) ||
                       has_rival(&job->settings, name);
        /* A README's settings only accompany its secret; a manifest's are required. */
        bool yields = has_own && (wants_is_secret(name) || names == &starting->watch.in_readme);
        if (!yields && plant(starting, name, source))
            strlist_add(&starting->guesses, name);
    }
}

static bool any_secret(const struct strlist *names)
{
    strlist_each(name, names)
        if (wants_is_secret(name))
            return true;
    return false;
}

void starting_prepare(struct starting *starting, struct worker *worker, struct strlist *env)
{
    starting->worker = worker;
    starting->env = env;
    if (!any_secret(&starting->watch.in_readme) && starting->watch.in_manifest.count == 0)
        wants_by_custom(buf_slice(&starting->watch.documents), &starting->watch.in_readme);
    guess(starting, &starting->watch.in_readme, "README");
    guess(starting, &starting->watch.in_manifest, "manifest");
    starting->watch.over_http = worker->job.transport > TRANSPORT_STDIO;

    /* Some servers choose HTTP by it. */
    if (starting->watch.over_http)
        (void)plant(starting, "PORT", "transport");
}

/* All but the first, and the next time that one too: a guess may have switched a mode on. */
static bool withdraw_guesses(struct starting *starting)
{
    struct strlist *guesses = &starting->guesses, kept = { 0 };
    bool any = guesses->count > 0;

    if (guesses->count > 1)
        strlist_add(&kept, guesses->items[0]);
    for (size_t i = kept.count; i < guesses->count; i++) {
        cJSON *event = learnt_event(starting, guesses->items[i]);
        json_put_bool(event, "withdrawn", true);
        evidence_write(&starting->worker->log, event);
        environment_unset(starting->env, guesses->items[i]);
    }
    strlist_free(guesses);
    *guesses = kept;
    return any;
}

static void read_error(const struct starting *starting, struct strlist *names)
{
    scoped_strlist struct strlist set = { 0 };

    strlist_each(assignment, starting->env)
        strlist_add_owned(&set, xstrndup(assignment, strcspn(assignment, "=")));
    wants_from_error(buf_slice(&starting->watch.output), &set, names);
    if (names->count == 0)
        wants_from_prose(buf_slice(&starting->watch.output), buf_slice(&starting->watch.documents),
                         names);
}

static bool turn_to_http(struct starting *starting)
{
    struct start_watch *watch = &starting->watch;
    bool silent = watch->only_serves || (watch->port && !watch->answered && watch->outwaited);

    if (!silent || watch->over_http || starting->worker->job.transport == TRANSPORT_STDIO)
        return false;
    starting->silent_port = watch->port;
    return watch->over_http = true;
}

static void suggest_from_output(struct next_try *next, struct slice output,
                                const struct strlist *named, const struct strlist *command)
{
    if (next_try_argument(next, wants_before_usage(output)) ||
        (named->count == 0 && next_try_subcommand(next, output, command)) ||
        next_try_argument(next, output))
        return;
    for (size_t i = 0; i < named->count && i < MOST_SUGGESTED_VARIABLES; i++)
        next_try_variable(next, named->items[i]);
    if (named->count == 0)
        (void)next_try_stdio(next, output);
}

static void explain(struct starting *starting, const struct strlist *named, struct error *why)
{
    const struct start_watch *watch = &starting->watch;
    struct slice output = buf_slice(&watch->output);
    scoped_next_try struct next_try next = { 0 };

    if (starting->silent_port) {
        scoped_free char *port =
            starting->silent_port > 0 ? xformat("port %d", starting->silent_port) : NULL;
        error_prefix(why,
                     "it listens on %s and says nothing on stdio (if it is only slow, raise "
                     "--start-timeout). Over HTTP",
                     port ?: "a port");
        if (!next_try_stdio(&next, output))
            (void)next_try_stdio(&next, buf_slice(&watch->documents));
    } else {
        suggest_from_output(&next, output, named, &starting->worker->job.command);
    }
    if (next.options.count + next.arguments.count == 0)
        return;
    cJSON *event = evidence_event(&starting->worker->log, "suggestion", 0);
    json_put_strings(event, "options", &next.options);
    json_put_strings(event, "arguments", &next.arguments);
    evidence_write(&starting->worker->log, event);
}

bool starting_mend(struct starting *starting, struct error *why)
{
    scoped_strlist struct strlist named = { 0 };
    bool changed = false;

    read_error(starting, &named);
    if (++starting->attempts < MOST_ATTEMPTS) {
        strlist_each(name, &named)
            changed |= plant(starting, name, "start-up error");
    }
    changed |= turn_to_http(starting);
    if (starting->attempts < MOST_ATTEMPTS && !starting->silent_port)
        changed = changed || withdraw_guesses(starting);
    if (changed)
        start_watch_reset(&starting->watch);
    else
        explain(starting, &named, why);
    return changed;
}

void starting_free(struct starting *starting)
{
    start_watch_free(&starting->watch);
    strlist_free(&starting->made);
    strlist_free(&starting->guesses);
}
