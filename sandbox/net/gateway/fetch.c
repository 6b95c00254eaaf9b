#include "sandbox/net/gateway/fetch.h"

#include <sys/mman.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/frame.h"

#define MAX_REDIRECTS 5
#define MAX_BODY_BYTES (512 * MIB)
#define MAX_STORED_BYTES (1024 * MIB)
#define MAX_HEADER_VALUE 256
#define QUOTE_BYTES 64
#define CONNECT_SECONDS 20L
#define STALL_SECONDS 60L

struct fetch {
    struct fetcher *fetcher;
    cJSON *request;
    bool head, left;
    struct url first, url;
    int redirects;
    bool strayed;        /* a redirect has led away from the registry's origin */
    enum reach registry; /* how near the registry itself turned out to be */

    CURL *easy;
    struct curl_slist *headers;
    bool proxied;
    int body;
    size_t body_bytes;
    const char *refusal;
    char problem[CURL_ERROR_SIZE];
};

static const char too_near[] = "the registry redirected to a private or local address";

/* A registry may send us no nearer than it is itself. */
static bool may_reach(struct fetch *fetch, enum reach reach)
{
    if (url_same_origin(&fetch->first, &fetch->url) ||
        (reach <= fetch->registry && reach != REACH_LINK))
        return true;
    fetch->refusal = too_near;
    return false;
}

/* The address is checked as it is used, so a name can't be resolved one way and then another. */
static curl_socket_t on_socket(void *context, curlsocktype purpose __attribute__((unused)),
                               struct curl_sockaddr *address)
{
    struct fetch *fetch = context;
    struct endpoint to;

    if (!endpoint_from_socket(&address->addr, &to) ||
        (!fetch->proxied && !may_reach(fetch, endpoint_reach(&to))))
        return CURL_SOCKET_BAD;
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

/* Also for a connection that is being reused. libcurl fixes the parameters' types. */
static int on_connected(void *context, char *address, char *local __attribute__((unused)),
                        int port __attribute__((unused)), int local_port __attribute__((unused)))
{
    struct fetch *fetch = context;
    struct endpoint to;
    enum reach reach = url_reach(&fetch->url);

    if (!fetch->proxied)
        reach = endpoint_parse(address, 0, &to) ? endpoint_reach(&to) : REACH_LINK;
    if (fetch->redirects == 0)
        fetch->registry = reach;
    if (!may_reach(fetch, reach))
        return CURL_PREREQFUNC_ABORT;
    fetch->refusal = NULL;
    fetch->left = true;
    return CURL_PREREQFUNC_OK;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct fetch *fetch = context;
    size_t len = size * count;

    fetch->body_bytes += len;
    fetch->fetcher->stored_bytes += len;
    if (fetch->body_bytes > MAX_BODY_BYTES)
        fetch->refusal = "the response is over the limit of 512 MiB";
    else if (fetch->fetcher->stored_bytes > MAX_STORED_BYTES)
        fetch->refusal = "the responses under way are over the limit of 1 GiB";
    else if (fd_write_all(fetch->body, slice_of(bytes, len)) < 0)
        fetch->refusal = "there is no memory to hold the response";
    return fetch->refusal ? 0 : len;
}

static void add_header(struct fetch *fetch, const char *name, const char *value)
{
    scoped_free char *line = xformat("%s: %s", name, value);
    fetch->headers = curl_slist_append(fetch->headers, line);
    if (!fetch->headers)
        abort();
}

static void choose_headers(struct fetch *fetch)
{
    const char *credential = registries_authorization(fetch->fetcher->registries, &fetch->url);

    json_each(header, json_get_object(fetch->request, "headers"))
        if (registry_header_may_leave(header->string, json_string(header)))
            add_header(fetch, header->string, json_string(header));
    if (credential && !fetch->strayed)
        add_header(fetch, "Authorization", credential);
}

#define SET(option, value) (curl_easy_setopt(fetch->easy, CURLOPT_##option, (value)) == CURLE_OK)

static bool set_route(struct fetch *fetch)
{
    const struct job_upstream *upstream = fetch->fetcher->upstream;
    struct curl_blob trusted = { upstream->ca_pem, slice_str(upstream->ca_pem).len,
                                 CURL_BLOB_NOCOPY };
    long verify = !upstream->insecure;

    fetch->proxied = upstream->proxy && upstream->proxy[0] &&
                     !url_bypasses_proxy(upstream->no_proxy, &fetch->url);
    if (upstream->ca_pem && !(SET(CAINFO_BLOB, &trusted) && SET(CAINFO, NULL) &&
                              SET(CAPATH, NULL) && SET(PROXY_CAINFO_BLOB, &trusted)))
        return false;
    return SET(PROXY, fetch->proxied ? upstream->proxy : "") && SET(NOPROXY, "") &&
           SET(SSL_VERIFYPEER, verify) && SET(SSL_VERIFYHOST, 2 * verify) &&
           SET(PROXY_SSL_VERIFYPEER, verify) && SET(PROXY_SSL_VERIFYHOST, 2 * verify) &&
           SET(OPENSOCKETFUNCTION, on_socket) && SET(OPENSOCKETDATA, fetch) &&
           SET(PREREQFUNCTION, on_connected) && SET(PREREQDATA, fetch);
}

static bool set_request(struct fetch *fetch)
{
    choose_headers(fetch);
    return SET(URL, fetch->url.text) && SET(PROTOCOLS_STR, "http,https") &&
           SET(NOBODY, (long)fetch->head) && SET(HTTPHEADER, fetch->headers) &&
           SET(WRITEFUNCTION, on_body) && SET(WRITEDATA, fetch) && SET(PRIVATE, fetch) &&
           SET(ERRORBUFFER, fetch->problem) && SET(NOSIGNAL, 1L) &&
           SET(PIPEWAIT, (long)str_eq(fetch->url.scheme, "https")) &&
           SET(CONNECTTIMEOUT, CONNECT_SECONDS) && SET(LOW_SPEED_LIMIT, 1L) &&
           SET(LOW_SPEED_TIME, STALL_SECONDS);
}

static void end_hop(struct fetch *fetch)
{
    if (fetch->easy)
        (void)curl_multi_remove_handle(fetch->fetcher->transfers, fetch->easy);
    curl_easy_cleanup(ptr_move(fetch->easy));
    curl_slist_free_all(ptr_move(fetch->headers));
    fd_drop(&fetch->body);
    fetch->fetcher->stored_bytes -= fetch->body_bytes;
    fetch->body_bytes = 0;
}

static void finish(struct fetch *fetch, cJSON *reply, int body)
{
    json_put_int(reply, "id", json_get_int(fetch->request, "id", 0));
    json_put_bool(reply, "left", fetch->left);
    fetch->fetcher->reply(fetch->fetcher->context, reply, body);
    json_drop(&reply);
    end_hop(fetch);
    json_drop(&fetch->request);
    url_free(&fetch->first);
    url_free(&fetch->url);
    free(fetch);
}

static void finish_failed(struct fetch *fetch, const char *problem)
{
    cJSON *reply = frame_message("reply");
    json_put_string(reply, "error", problem);
    finish(fetch, reply, -1);
}

static void finish_answered(struct fetch *fetch, long status)
{
    cJSON *reply = frame_message("reply"), *headers = json_put_object(reply, "headers");
    curl_off_t length = (curl_off_t)fetch->body_bytes;
    struct curl_header *header;

    for (const char *const *name = registry_response_headers; *name; name++)
        if (curl_easy_header(fetch->easy, *name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK &&
            strlen(header->value) <= MAX_HEADER_VALUE && !strpbrk(header->value, "\r\n"))
            json_put_string(headers, *name, header->value);
    if (fetch->head)
        (void)curl_easy_getinfo(fetch->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    json_put_int(reply, "reach", fetch->registry);
    json_put_int(reply, "status", status);
    json_put_int(reply, "length", length);
    (void)lseek(fetch->body, 0, SEEK_SET);
    finish(fetch, reply, fetch->body);
}

static void start_hop(struct fetch *fetch)
{
    fetch->easy = curl_easy_init();
    fetch->body = memfd_create("response", MFD_CLOEXEC);
    if (!fetch->easy || fetch->body < 0 || !set_route(fetch) || !set_request(fetch) ||
        curl_multi_add_handle(fetch->fetcher->transfers, fetch->easy) != CURLM_OK)
        finish_failed(fetch, "libcurl refused the request or the proxy and certificate settings");
}

static void redirect(struct fetch *fetch, const char *location)
{
    url_free(&fetch->url);
    if (++fetch->redirects > MAX_REDIRECTS) {
        finish_failed(fetch, "the registry redirected too many times");
    } else if (!url_parse(location, &fetch->url)) {
        finish_failed(fetch, "the registry redirected to something other than a plain http(s) URL");
    } else if (!may_reach(fetch, url_reach(&fetch->url))) {
        finish_failed(fetch, too_near);
    } else {
        fetch->strayed |= !url_same_origin(&fetch->first, &fetch->url);
        end_hop(fetch);
        start_hop(fetch);
    }
}

static const char *cause(const struct fetch *fetch, CURLcode result)
{
    const char *proxy = fetch->fetcher->upstream->proxy;

    if (fetch->refusal)
        return fetch->refusal;

    /* libcurl quotes a proxy setting that it can't use, password and all. */
    if (fetch->proxied && strchr(proxy, '@') &&
        memmem(fetch->problem, strlen(fetch->problem), proxy,
               slice_head(slice_str(proxy), QUOTE_BYTES).len))
        return "the proxy setting is not one that libcurl can use";
    return fetch->problem[0] ? fetch->problem : curl_easy_strerror(result);
}

static void conclude(struct fetch *fetch, CURLcode result)
{
    char *location = NULL;
    long status = 0;

    (void)curl_easy_getinfo(fetch->easy, CURLINFO_RESPONSE_CODE, &status);
    (void)curl_easy_getinfo(fetch->easy, CURLINFO_REDIRECT_URL, &location);
    if (result != CURLE_OK)
        finish_failed(fetch, cause(fetch, result));
    else if (location)
        redirect(fetch, location);
    else
        finish_answered(fetch, status);
}

/* A file that an index links to is held to the rules for a redirect from that index. */
static void start_download(struct fetch *fetch, const char *url)
{
    const struct registry_link *link = registries_link(fetch->fetcher->registries, &fetch->url);

    if (!link) {
        start_hop(fetch);
        return;
    }
    url_free(&fetch->first);
    (void)url_parse(link->registry->url.text, &fetch->first);
    fetch->registry = link->reach;
    redirect(fetch, url);
}

void fetch_start(struct fetcher *fetcher, const cJSON *request)
{
    const char *method = json_get_string(request, "method"), *url = json_get_string(request, "url");
    struct fetch *fetch = xmalloc(sizeof *fetch);

    *fetch = (struct fetch){ .fetcher = fetcher,
                             .request = json_copy(request),
                             .head = str_eq(method, "HEAD"),
                             .body = -1 };
    if (url_parse(url, &fetch->first) && url_parse(url, &fetch->url) &&
        registries_allow(fetcher->registries, method, &fetch->url))
        start_download(fetch, url);
    else
        finish_failed(fetch, "only GET and HEAD to a package registry may leave");
}

void fetch_progress(struct fetcher *fetcher)
{
    int count;

    (void)curl_multi_perform(fetcher->transfers, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(fetcher->transfers, &count));) {
        char *fetch = NULL;
        if (message->msg == CURLMSG_DONE &&
            curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &fetch) == CURLE_OK)
            conclude((struct fetch *)fetch, message->data.result);
    }
}
