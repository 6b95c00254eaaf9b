#include "sandbox/net/live/courier.h"

#include <openssl/x509.h>
#include <strings.h>

#include "proto/base/fd.h"
#include "proto/base/utf8.h"
#include "sandbox/net/live/permit.h"

#define MAX_JSON_BYTES (16 * MIB)
#define MAX_STORED_BYTES (128 * MIB)

struct trip {
    struct courier *courier;
    int64_t id;
    cJSON *request;
    struct url url;
    enum permit permit;
    struct buf sent, received;
    size_t stored_bytes;
    struct swaps echoes;

    CURL *easy;
    struct curl_slist *headers;
    bool head, proxied, left;
    const char *refusal;
};

static const char too_near[] = "it has a private, loopback or link-local address, and --allow-host "
                               "doesn't name this very host";

static int read_json(int fd, cJSON **ret, struct error *err)
{
    scoped_buf struct buf text = { 0 };
    if (memfile_read(fd, MAX_JSON_BYTES, &text, err) < 0)
        return pass_on(err);
    return json_parse(buf_slice(&text), NULL, ret, err);
}

int courier_open(struct courier *courier, const struct job *job, int replies, struct error *err)
{
    *courier = (struct courier){ .job = job, .vault.job = job, .replies = replies };
    courier->transfers = curl_multi_init();
    if (!courier->transfers)
        return failure(err, ENOMEM, "cannot start libcurl");
    return read_json(job->files[JOB_FILE_LIVE], &courier->settings, err);
}

/* The address is checked as it is used, so a name can't be resolved one way and then another. */
static curl_socket_t on_socket(void *context, curlsocktype purpose __attribute__((unused)),
                               struct curl_sockaddr *address)
{
    struct trip *trip = context;
    struct endpoint to;

    if (trip->proxied || (endpoint_from_socket(&address->addr, &to) &&
                          permit_reaches(trip->permit, endpoint_reach(&to))))
        return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    trip->refusal = too_near;
    return CURL_SOCKET_BAD;
}

/* libcurl fixes the parameters' types. */
static int on_connected(void *context, char *address __attribute__((unused)),
                        char *local __attribute__((unused)), int port __attribute__((unused)),
                        int local_port __attribute__((unused)))
{
    struct trip *trip = context;
    trip->refusal = NULL;
    trip->left = true;
    return CURL_PREREQFUNC_OK;
}

static bool reserve(struct trip *trip, size_t len)
{
    trip->stored_bytes += len;
    trip->courier->stored_bytes += len;
    if (trip->courier->stored_bytes > MAX_STORED_BYTES)
        trip->refusal = "the requests and responses under way are over the limit of 128 MiB";
    return !trip->refusal;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct trip *trip = context;
    size_t len = size * count;

    if (trip->received.len + len > LIVE_MAX_BODY_BYTES)
        trip->refusal = "the response is over the limit of 32 MiB";
    if (!reserve(trip, len))
        return 0;
    buf_add(&trip->received, bytes, len);
    return len;
}

static void add_line(struct trip *trip, const char *line)
{
    trip->headers = curl_slist_append(trip->headers, line);
    if (!trip->headers)
        abort();
}

/* An echo of a secret could not be found in a fragment, or in an encoding of the server's choice.
 */
static bool reshapes_response(const struct trip *trip, const char *name)
{
    scoped_free char *lower = str_lower(xstrdup(name));
    return str_eq(lower, "accept-encoding") ||
           ((str_ends(lower, "range") || str_eq(lower, "accept-charset")) &&
            !str_eq(lower, "content-range") && vault_serves(&trip->courier->vault, &trip->url));
}

static void choose_headers(struct trip *trip)
{
    json_each(header, json_get_object(trip->request, "headers")) {
        const char *name = header->string;
        if (!permit_header(name, json_string(header)) || reshapes_response(trip, name))
            continue;
        scoped_free char *value = vault_reveal(&trip->courier->vault, &trip->url, name,
                                               json_string(header), &trip->echoes);
        scoped_free char *line = *value ? xformat("%s: %s", name, value) : xformat("%s;", name);
        add_line(trip, line);
    }

    /* Without a value, these only keep libcurl from adding its own. */
    add_line(trip, "Accept:");
    add_line(trip, "Content-Type:");
    add_line(trip, "Expect:");
}

#define SET(option, value) (curl_easy_setopt(trip->easy, CURLOPT_##option, (value)) == CURLE_OK)

static bool set_route(struct trip *trip)
{
    const cJSON *settings = trip->courier->settings;
    const char *pem = json_get_string(settings, "caPem");
    const char *proxy =
        json_get_string(settings, str_eq(trip->url.scheme, "https") ? "httpsProxy" : "httpProxy");
    struct curl_blob trusted = { (char *)pem, slice_str(pem).len, CURL_BLOB_NOCOPY };

    trip->proxied = proxy && url_reach(&trip->url) != REACH_LOOPBACK &&
                    !url_bypasses_proxy(json_get_string(settings, "noProxy"), &trip->url);
    if (pem && !(SET(CAINFO_BLOB, &trusted) && SET(PROXY_CAINFO_BLOB, &trusted)))
        return false;
    return SET(PROXY, trip->proxied ? proxy : "") && SET(NOPROXY, "") &&
           SET(DNS_CACHE_TIMEOUT, -1L) && SET(OPENSOCKETFUNCTION, on_socket) &&
           SET(OPENSOCKETDATA, trip) && SET(PREREQFUNCTION, on_connected) && SET(PREREQDATA, trip);
}

static bool set_request(struct trip *trip, const char *method)
{
    /* The server is to learn of a failure while its call can still answer. */
    long patience_ms = (long)(trip->courier->job->limits.call_ms * 4 / 5 + 1);
    bool with_body = !trip->head && (trip->sent.len > 0 || str_in(method, "POST", "PUT", "PATCH"));

    choose_headers(trip);
    if (with_body && !(SET(POSTFIELDSIZE_LARGE, (curl_off_t)trip->sent.len) &&
                       SET(POSTFIELDS, buf_str(&trip->sent))))
        return false;
    return SET(URL, trip->url.text) && SET(PROTOCOLS_STR, "http,https") &&
           SET(CUSTOMREQUEST, method) && (!trip->head || SET(NOBODY, 1L)) &&
           SET(HTTPHEADER, trip->headers) && SET(ACCEPT_ENCODING, "identity") &&
           SET(WRITEFUNCTION, on_body) && SET(WRITEDATA, trip) && SET(PRIVATE, trip) &&
           SET(NOSIGNAL, 1L) && SET(TIMEOUT_MS, patience_ms);
}

static void finish(struct trip *trip, cJSON *reply, const int *files, size_t file_count)
{
    struct error ignored;

    json_put_int(reply, "id", trip->id);
    json_put_bool(reply, "left", trip->left);
    if (frame_send(trip->courier->replies, reply, files, file_count, &ignored) < 0)
        _exit(EXIT_FAILURE);
    json_drop(&reply);
    if (trip->easy)
        (void)curl_multi_remove_handle(trip->courier->transfers, trip->easy);
    curl_easy_cleanup(trip->easy);
    curl_slist_free_all(trip->headers);
    trip->courier->stored_bytes -= trip->stored_bytes;
    swaps_free(&trip->echoes);
    buf_free(&trip->sent);
    buf_free(&trip->received);
    url_free(&trip->url);
    json_drop(&trip->request);
    free(trip);
}

static void finish_failed(struct trip *trip, const char *problem)
{
    cJSON *reply = frame_message("reply");
    json_put_string(reply, "error", problem);
    finish(trip, reply, NULL, 0);
}

static void put_headers(const struct trip *trip, cJSON *headers)
{
    for (struct curl_header *header = NULL;
         (header = curl_easy_nextheader(trip->easy, CURLH_HEADER, -1, header));) {
        scoped_buf struct buf name = { 0 }, value = { 0 };
        buf_add_str(&name, header->name);
        buf_add_slice(&value, slice_trim(slice_str(header->value)));
        vault_hide(&trip->courier->vault, &trip->echoes, &name);
        vault_hide(&trip->courier->vault, &trip->echoes, &value);
        if (permit_header(buf_str(&name), buf_str(&value)) && utf8_is_text(buf_slice(&value)) &&
            strcasecmp(header->name, "content-encoding") != 0)
            json_put_string(headers, buf_str(&name), buf_str(&value));
    }
}

/* Tokens are taken in first, so that they are hidden wherever else the response has them. */
static char *hide_secrets(struct trip *trip)
{
    struct vault *vault = &trip->courier->vault;
    scoped_json cJSON *head = json_new_object();
    cJSON *issued = json_put_array(head, "issued");
    struct curl_header *location;

    if (!vault_adopt(vault, &trip->url, buf_slice(&trip->received), issued) ||
        (curl_easy_header(trip->easy, "location", 0, CURLH_HEADER, -1, &location) == CURLHE_OK &&
         !vault_adopt(vault, &trip->url, slice_str(location->value), issued)))
        return NULL;
    for (struct curl_header *header = NULL;
         (header = curl_easy_nextheader(trip->easy, CURLH_HEADER, -1, header));)
        if (strcasecmp(header->name, "set-cookie") == 0 &&
            !vault_adopt_cookie(vault, &trip->url, header->value, issued))
            return NULL;
    vault_hide(vault, &trip->echoes, &trip->received);
    put_headers(trip, json_put_object(head, "headers"));
    return json_text(head, JSON_COMPACT);
}

static void finish_answered(struct trip *trip)
{
    scoped_free char *head = hide_secrets(trip);
    scoped_fd int body_file = -1, head_file = -1;
    curl_off_t length = (curl_off_t)trip->received.len;
    long status = 0;
    struct error err;

    if (!head || memfile_create(buf_slice(&trip->received), &body_file, &err) < 0 ||
        memfile_create(slice_str(head), &head_file, &err) < 0) {
        finish_failed(trip, head ? err.text : "it issued more tokens than the gateway can hold");
        return;
    }
    (void)curl_easy_getinfo(trip->easy, CURLINFO_RESPONSE_CODE, &status);
    if (trip->head)
        (void)curl_easy_getinfo(trip->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    (void)lseek(body_file, 0, SEEK_SET);

    cJSON *reply = frame_message("reply");
    json_put_int(reply, "status", status);
    json_put_int(reply, "length", length);
    finish(trip, reply, (int[]){ body_file, head_file }, 2);
}

/* libcurl's own texts hold timings, and may quote upstream or a proxy's password. */
static char *cause(const struct trip *trip, CURLcode result)
{
    const char *route = trip->proxied ? " (through your proxy)" : "";
    long code = 0;

    if (trip->refusal)
        return xstrdup(trip->refusal);
    if (result == CURLE_OPERATION_TIMEDOUT)
        return xformat("no whole response in time%s; --call-timeout allows longer", route);
    if (result == CURLE_PEER_FAILED_VERIFICATION) {
        (void)curl_easy_getinfo(trip->easy, CURLINFO_SSL_VERIFYRESULT, &code);
        return xformat("its certificate failed verification%s: %s", route,
                       code > X509_V_ERR_UNSPECIFIED ? X509_verify_cert_error_string(code)
                                                     : "it is not for this host");
    }
    (void)curl_easy_getinfo(trip->easy, CURLINFO_OS_ERRNO, &code);
    bool has_errno = code > 0 && (result == CURLE_COULDNT_CONNECT || result == CURLE_RECV_ERROR);
    return xformat("%s%s%s%s", curl_easy_strerror(result), route, has_errno ? ": " : "",
                   has_errno ? strerror((int)code) : "");
}

/* Returns why the request may not or cannot leave, or NULL. */
static const char *send_off(struct trip *trip, const struct frame *frame)
{
    struct courier *courier = trip->courier;
    struct error ignored;

    if (frame->fd_count != 2 || read_json(frame->fds[0], &trip->request, &ignored) < 0 ||
        memfile_read(frame->fds[1], LIVE_MAX_BODY_BYTES, &trip->sent, &ignored) < 0)
        return "the request is over the limit of 32 MiB";
    if (!reserve(trip, trip->sent.len))
        return trip->refusal;
    if (courier->vault.count == 0)
        vault_pair(&courier->vault, json_get_object(courier->settings, "secrets"),
                   json_get_object(trip->request, "canaries"));

    const char *method = json_get_string(trip->request, "method") ?: "";
    if (!*method || method[strspn(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-")] ||
        str_in(method, "CONNECT", "TRACE"))
        return "requests with this method don't leave";
    if (!url_parse(json_get_string(trip->request, "url"), &trip->url))
        return "the request's URL is malformed";
    trip->head = str_eq(method, "HEAD");
    trip->permit = permit_for(courier->job, trip->url.host);
    if (!permit_reaches(trip->permit, url_reach(&trip->url)))
        return trip->permit == PERMIT_NONE ? "you didn't name this host" : too_near;
    trip->easy = curl_easy_init();
    if (!trip->easy || !set_route(trip) || !set_request(trip, method) ||
        curl_multi_add_handle(courier->transfers, trip->easy) != CURLM_OK)
        return "libcurl refused the request or the proxy and certificate settings";
    return NULL;
}

void courier_start(struct courier *courier, const struct frame *request)
{
    struct trip *trip = xmalloc(sizeof *trip);

    *trip = (struct trip){ .courier = courier, .id = json_get_int(request->json, "id", 0) };
    const char *problem = send_off(trip, request);
    if (problem)
        finish_failed(trip, problem);
}

void courier_progress(struct courier *courier)
{
    int waiting;

    (void)curl_multi_perform(courier->transfers, &waiting);
    for (CURLMsg *done; (done = curl_multi_info_read(courier->transfers, &waiting));) {
        struct trip *trip = NULL;
        if (curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, (char **)&trip) != CURLE_OK)
            continue;
        scoped_free char *problem = done->data.result ? cause(trip, done->data.result) : NULL;
        if (problem)
            finish_failed(trip, problem);
        else
            finish_answered(trip);
    }
}
