/* Jobs on a daemon. They outlive the dashboard, and include those that were submitted elsewhere. */
#include "daemon/common/answer.h"
#include "daemon/dashboard/desk.h"

#define JOBS_LISTED 1000

/* A `wait` for each of some running jobs, to hear their progress. */
static struct watcher {
    char *id;
    struct errand *errand;
} watchers[16];

struct pending {
    const struct desk *desk;
    struct evhttp_request *request;
    void (*reply)(const struct pending *pending, const struct errand *errand);
};

static int start_errand(const struct desk *desk, const char *command, char *const *arguments,
                        void (*on_end)(struct errand *, void *), void *context, struct errand **ret,
                        struct error *err)
{
    scoped_strlist struct strlist argv = { 0 };

    strlist_add(&argv, command);
    strlist_add_owned(&argv, xformat("--socket=%s", desk->socket));
    for (; arguments && *arguments; arguments++)
        strlist_add(&argv, *arguments);
    return errand_start(desk->base, argv.items, on_end, context, ret, err);
}

static void on_answer(struct errand *errand, void *context)
{
    scoped_free struct pending *pending = context;

    if (errand->answer)
        pending->reply(pending, errand);
    else
        reply_error(pending->request, HTTP_BADREQUEST, errand_failure(errand));
}

static void ask(struct pending asked, const char *command, char *const *arguments)
{
    struct pending *pending = xmalloc(sizeof *pending);
    struct error err;

    *pending = asked;
    if (start_errand(asked.desk, command, arguments, on_answer, pending, NULL, &err) < 0) {
        reply_error(asked.request, HTTP_SERVUNAVAIL, err.text);
        free(pending);
    }
}

static void on_watched(struct errand *errand __attribute__((unused)), void *context)
{
    struct watcher *watcher = context;

    free(watcher->id);
    *watcher = (struct watcher){ 0 };
}

static const cJSON *progress_of(const struct desk *desk, const char *id)
{
    struct watcher *idle = NULL;
    struct error ignored;

    for (struct watcher *watcher = watchers; watcher < watchers + ARRAY_LEN(watchers); watcher++) {
        if (watcher->id && str_eq(watcher->id, id))
            return watcher->errand->progress;
        idle = watcher->id ? idle : watcher;
    }
    if (idle && start_errand(desk, "wait", (char *[]){ (char *)"--", (char *)id, NULL }, on_watched,
                             idle, &idle->errand, &ignored) == 0)
        idle->id = xstrdup(id);
    return NULL;
}

static void reply_jobs(const struct pending *pending, const struct errand *errand)
{
    scoped_json cJSON *known = NULL, *body = json_new_object();
    struct error err;

    if (answer_read_json(errand->data, &known, &err) < 0) {
        reply_error(pending->request, HTTP_INTERNAL, err.text);
        return;
    }
    const cJSON *all = json_get_array(known, "jobs");
    size_t total = json_count(all), index = 0;
    json_put_bool(body, "daemon", true);
    json_put_int(body, "total", (int64_t)total);
    cJSON *listed = json_put_array(body, "jobs");
    json_each(job, all) {
        const char *id = json_get_string(job, "id");
        if (total - index++ > JOBS_LISTED || !id)
            continue;
        cJSON *item = json_put(listed, NULL, json_copy(job));
        if (str_eq(json_get_string(job, "state"), "running"))
            (void)json_put(item, "progress", json_copy(progress_of(pending->desk, id)));
    }
    reply_json(pending->request, body);
}

static void reply_frame(const struct pending *pending, const struct errand *errand)
{
    reply_json(pending->request, errand->answer);
}

static void reply_report(const struct pending *pending, const struct errand *errand)
{
    bool is_page = errand->page >= 0;
    reply_document(pending->request, is_page ? DOCUMENT_PAGE : DOCUMENT_JSON,
                   is_page ? errand->page : errand->data);
}

static void list(const struct desk *desk, struct evhttp_request *request)
{
    ask((struct pending){ desk, request, reply_jobs }, "jobs", NULL);
}

static void start(const struct desk *desk, struct evhttp_request *request,
                  const struct strlist *arguments)
{
    ask((struct pending){ desk, request, reply_frame }, "submit", arguments->items);
}

static void cancel(const struct desk *desk, struct evhttp_request *request, const char *id)
{
    ask((struct pending){ desk, request, reply_frame }, "cancel",
        (char *[]){ (char *)"--", (char *)id, NULL });
}

static void fetch(const struct desk *desk, struct evhttp_request *request, const char *id,
                  enum document document)
{
    const char *format = document == DOCUMENT_PAGE ? "--format=html" : "--format=json";

    ask((struct pending){ desk, request, reply_report }, "report",
        (char *[]){ (char *)format, (char *)"--", (char *)id, NULL });
}

const struct desk_methods daemon_desk = { list, start, cancel, fetch };
