#include "daemon/cli/network.h"

#include <strings.h>

#include "daemon/cli/plan/route.h"
#include "daemon/cli/replace.h"
#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/utf8.h"
#include "proto/base/variables.h"
#include "proto/session_file.h"
#include "proto/textfile.h"

#define MAX_CERTIFICATES_BYTES (4 * MIB)
#define MAX_SECRET_BYTES (16 * KIB)

static const char *conflict(const struct options *options)
{
    const struct job *job = &options->job;
    bool live = job->network == NETWORK_LIVE;

    if (job->secrets.count > 0 && !live)
        return "--secret needs --network live; --canary NAME plants a fake secret";
    if ((live || options->session || options->replay) && (!job->sandboxed || options->listing))
        return "--network live, --sandbox-session and --sandbox-replay need a server in the "
               "sandbox";
    if (options->replay && (live || options->session))
        return "--sandbox-replay answers from its file, so it takes neither --network live nor "
               "--sandbox-session";
    return NULL;
}

static int put_secret(cJSON *secrets, const char *name, struct error *err)
{
    struct slice value = slice_trim(slice_str(getenv(name)));

    if (value.len == 0)
        return failure(err, ENOENT, "--secret: the variable '%s' is not set here, or empty", name);
    scoped_free char *text = xstrndup((const char *)value.at, value.len);
    if (value.len > MAX_SECRET_BYTES || !utf8_is_text(value) || strpbrk(text, "\r\n"))
        return failure(err, EINVAL, "--secret: the value of '%s' doesn't fit in an HTTP header",
                       name);
    if (!json_get(secrets, name))
        json_put_string(secrets, name, text);
    return 0;
}

static const char *const http_proxy[] = { "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY",
                                          NULL };
static const char *const https_proxy[] = { "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY",
                                           NULL };
static const char *const no_proxy[] = { "no_proxy", "NO_PROXY", NULL };

static char *read_setting(const char *const *names)
{
    const char *value = first_variable_of(names);
    return value ? xstrdup(value) : NULL;
}

static void put_setting(cJSON *settings, const char *key, const char *const *names)
{
    if (first_variable_of(names))
        json_put_string(settings, key, first_variable_of(names));
}

static int add_certificates(struct buf *pem, const char *path, const char *source,
                            struct error *err)
{
    scoped_buf struct buf text = { 0 };

    if (!path || !*path)
        return 0;
    if (textfile_read(path, MAX_CERTIFICATES_BYTES, &text, err) < 0)
        return failure_in(err, "%s", source);
    if (!slice_contains(buf_slice(&text), "CERTIFICATE-----"))
        return failure(err, EINVAL, "%s: %s holds no PEM certificate", source, path);
    buf_add_slice(pem, buf_slice(&text));
    buf_add_char(pem, '\n');
    return 0;
}

static int read_certificates(const struct options *options, struct buf *pem, struct error *err)
{
    if (add_certificates(pem, getenv("SSL_CERT_FILE"), "SSL_CERT_FILE", err) < 0)
        return pass_on(err);
    return add_certificates(pem, options->ca_file, "--ca-file", err);
}

static int attach_route(struct options *options, struct error *err)
{
    struct job_upstream *upstream = &options->job.upstream;
    scoped_buf struct buf pem = { 0 };

    if (read_certificates(options, &pem, err) < 0)
        return pass_on(err);
    upstream->ca_pem = pem.len > 0 ? buf_take(&pem) : NULL;
    upstream->proxy =
        read_setting(strncasecmp(options->job.url, "https:", 6) == 0 ? https_proxy : http_proxy);
    upstream->no_proxy = read_setting(no_proxy);
    return 0;
}

static int attach_live(struct options *options, struct error *err)
{
    struct job *job = &options->job;
    scoped_json cJSON *settings = json_new_object();
    cJSON *secrets = json_put_object(settings, "secrets");
    scoped_buf struct buf pem = { 0 };

    strlist_each(secret, &job->secrets) {
        scoped_free char *name = xstrndup(secret, strcspn(secret, "@"));
        if (put_secret(secrets, name, err) < 0)
            return pass_on(err);
        strlist_add_once(&job->canaries, name);
    }
    if (read_certificates(options, &pem, err) < 0)
        return pass_on(err);
    if (pem.len > 0)
        json_put_string(settings, "caPem", buf_str(&pem));
    put_setting(settings, "httpProxy", http_proxy);
    put_setting(settings, "httpsProxy", https_proxy);
    put_setting(settings, "noProxy", no_proxy);
    if (!options->probe_given)
        job->probe = PROBE_READONLY;

    scoped_free char *text = json_text(settings, JSON_COMPACT);
    return memfile_create(slice_str(text), &job->files[JOB_FILE_LIVE], err);
}

/* With other tools called, or a credential lacking, a replay would miss through no fault. */
static void follow_recording(struct options *options, const cJSON *session)
{
    struct job *job = &options->job;

    for (enum probe_mode mode = PROBE_NONE; mode <= PROBE_ALL; mode++)
        if (!options->probe_given &&
            str_eq(json_get_string(session, "probe"), probe_mode_name(mode)))
            job->probe = mode;
    json_each(item, json_get_array(session, "secrets")) {
        const char *secret = json_string(item);
        scoped_free char *name = xstrndup(secret, strcspn(secret, "@"));
        if (environment_get(&job->settings, name) || environment_get(&job->real_env, name))
            continue;
        strlist_add_once(&job->secrets, secret);
        strlist_add_once(&job->canaries, name);
    }
}

static int attach_replay(struct options *options, struct error *err)
{
    scoped_buf struct buf text = { 0 };
    scoped_json cJSON *session = NULL;

    if (textfile_read(options->replay, SESSION_FILE_MAX_BYTES, &text, err) < 0)
        return pass_on(err);
    if (session_file_parse(buf_slice(&text), &session, err) < 0)
        return failure_in(err, "the session file %s can't be used", options->replay);
    options->job.network = NETWORK_REPLAY;
    follow_recording(options, session);
    return memfile_create(buf_slice(&text), &options->job.files[JOB_FILE_REPLAY], err);
}

int network_attach(struct options *options, struct error *err)
{
    if (options->job.url)
        return attach_route(options, err);
    if (conflict(options))
        return failure(err, EINVAL, "%s", conflict(options));
    if (options->session && replace_check(options->session, err) < 0)
        return pass_on(err);
    options->job.records_session = options->session;
    if (options->replay)
        return attach_replay(options, err);
    return options->job.network == NETWORK_LIVE ? attach_live(options, err) : 0;
}

int network_save_session(const struct options *options, int fd, struct error *err)
{
    return replace_with_result(options->session, "session file", fd, SESSION_FILE_MAX_BYTES, err);
}
