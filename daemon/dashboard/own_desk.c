/* Jobs without a daemon: an `audit` for each, whose report is kept until the dashboard ends. */
#include <time.h>

#include "daemon/cli/options.h"
#include "daemon/dashboard/desk.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"

#define MOST_RUNNING 8
#define MOST_KEPT 200

static struct own_job {
    char *id, *label;
    int64_t submitted;
    struct errand *errand; /* NULL once it has ended */
    bool cancelled;
    char *verdict, *said;
    int report, page;
} * jobs[MOST_KEPT];
static size_t job_count;

static void forget(size_t index)
{
    struct own_job *job = jobs[index];

    fd_drop(&job->report);
    fd_drop(&job->page);
    free(job->id);
    free(job->label);
    free(job->verdict);
    free(job->said);
    free(job);
    for (job_count--; index < job_count; index++)
        jobs[index] = jobs[index + 1];
}

static void on_end(struct errand *errand, void *context)
{
    struct own_job *job = context;
    const char *verdict = json_get_string(errand->answer, "verdict");

    job->errand = NULL;
    job->verdict = verdict ? xstrdup(verdict) : NULL;
    job->said = xstrdup(errand_failure(errand));
    job->report = fd_take(&errand->data);
    job->page = fd_take(&errand->page);
}

static void list(const struct desk *desk __attribute__((unused)), struct evhttp_request *request)
{
    scoped_json cJSON *body = json_new_object();

    json_put_bool(body, "daemon", false);
    json_put_int(body, "total", (int64_t)job_count);
    cJSON *listed = json_put_array(body, "jobs");
    for (size_t i = 0; i < job_count; i++) {
        const struct own_job *job = jobs[i];
        cJSON *item = json_put_object(listed, NULL);
        json_put_string(item, "id", job->id);
        json_put_string(item, "label", job->label);
        json_put_int(item, "submitted", job->submitted);
        json_put_string(item, "state",
                        job->errand      ? "running"
                        : job->cancelled ? "cancelled"
                                         : "done");
        json_put_string(item, "verdict", job->verdict);
        json_put_string(item, "message", job->said);
        if (job->errand)
            (void)json_put(item, "progress", json_copy(job->errand->progress));
    }
    reply_json(request, body);
}

/* Any argument but a script or a package, and most of a URL, may be a secret. */
static char *label_of(const struct strlist *argv)
{
    for (char **word = argv->items; *word; word++) {
        if (str_starts(*word, "--listing="))
            return xstrdup(path_name(strchr(*word, '=') + 1));
        if (str_starts(*word, "--url=") && strstr(*word, "://")) {
            const char *authority = strstr(*word, "://") + 3;
            size_t len = strcspn(authority, "/?#");
            const char *at = memrchr(authority, '@', len), *host = at ? at + 1 : authority;
            return xstrndup(host, (size_t)(authority + len - host));
        }
        if (str_eq(*word, "--") && word[1]) {
            char **operand = word + 2 + str_in(word[2], "-y", "--yes", "-m");
            bool names_code = operand > word + 2 || str_in(word[1], "npx", "uvx");
            bool plain = *operand && **operand != '-' && !strpbrk(*operand, "=: ") &&
                         (names_code || access(*operand, F_OK) == 0);
            return xformat("%s %s", path_name(word[1]), plain ? path_name(*operand) : "");
        }
    }
    return xstrdup("audit");
}

/* So that a mistake in the form is an answer to it, not a job. */
static int admit(char *const *argv, struct error *err)
{
    __attribute__((cleanup(options_free))) struct options options;
    size_t running = 0;

    if (options_parse(argv, &options, err) < 0)
        return pass_on(err);
    for (size_t i = 0; i < job_count; i++)
        running += jobs[i]->errand != NULL;
    if (running >= MOST_RUNNING)
        return failure(err, EBUSY, "%d audits are running already; only a daemon queues more",
                       MOST_RUNNING);
    return 0;
}

static void start(const struct desk *desk, struct evhttp_request *request,
                  const struct strlist *arguments)
{
    static unsigned started;
    scoped_strlist struct strlist argv = { 0 };
    scoped_free struct own_job *job = xcalloc(1, sizeof *job);
    scoped_json cJSON *body = json_new_object();
    struct error err;

    strlist_add(&argv, "audit");
    strlist_add(&argv, "--format=html");
    strlist_extend(&argv, arguments);
    if (admit(argv.items, &err) < 0 ||
        errand_start(desk->base, argv.items, on_end, job, &job->errand, &err) < 0) {
        reply_error(request, err.code == EBUSY ? HTTP_SERVUNAVAIL : HTTP_BADREQUEST, err.text);
        return;
    }
    job->id = xformat("%u", ++started);
    job->label = label_of(&argv);
    job->submitted = time(NULL);
    job->report = job->page = -1;
    json_put_string(body, "id", job->id);
    for (size_t i = 0; job_count == MOST_KEPT; i++)
        if (!jobs[i]->errand)
            forget(i);
    jobs[job_count++] = ptr_move(job);
    reply_json(request, body);
}

/* Answers the request if there is no such job. */
static struct own_job *find(struct evhttp_request *request, const char *id)
{
    for (size_t i = 0; i < job_count; i++)
        if (str_eq(jobs[i]->id, id))
            return jobs[i];
    reply_error(request, HTTP_NOTFOUND, "there is no such job");
    return NULL;
}

static void cancel(const struct desk *desk __attribute__((unused)), struct evhttp_request *request,
                   const char *id)
{
    struct own_job *job = find(request, id);
    scoped_json cJSON *body = json_new_object();

    if (!job)
        return;
    if (job->errand && !job->errand->answer && !job->cancelled) {
        job->cancelled = true;
        errand_interrupt(job->errand);
    }
    json_put_string(body, "id", id);
    reply_json(request, body);
}

static void fetch(const struct desk *desk __attribute__((unused)), struct evhttp_request *request,
                  const char *id, enum document document)
{
    const struct own_job *job = find(request, id);

    if (job && job->report < 0)
        reply_error(request, HTTP_NOTFOUND, "the job has no report");
    else if (job)
        reply_document(request, document, document == DOCUMENT_PAGE ? job->page : job->report);
}

static void forget_all(void)
{
    while (job_count > 0)
        forget(job_count - 1);
}

const struct desk_methods own_desk = { list, start, cancel, fetch, forget_all };
