#include "sandbox/net/gateway/downloads.h"

#include <stdio.h>
#include <time.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/frame.h"
#include "proto/http.h"
#include "sandbox/net/gateway/index_page.h"

/* After this long, a pinned package's loose dependencies are looked up again. */
#define PIN_SECONDS 86400
#define MAX_LOOPBACK_ORIGINS 4

struct download {
    struct url url;
    char *key;
    bool head;
    struct cache_entry cached; /* its notes are the reply */
};

static void download_free(struct download *download)
{
    url_free(&download->url);
    free(download->key);
    cache_entry_free(&download->cached);
    free(download);
}

static void learn_links(struct downloads *downloads, const struct url *page, struct slice body,
                        cJSON *reply)
{
    enum reach reach = (enum reach)json_get_int(reply, "reach", REACH_PUBLIC);
    cJSON *loopback = json_put_array(reply, "loopback");
    scoped_strmap struct strmap origins = { 0 };
    scoped_strlist struct strlist links = { 0 };

    index_page_links(body, page->scheme, &links);
    strlist_each(link, &links) {
        scoped_url struct url url = { 0 };
        if (!url_parse(link, &url) ||
            !registries_add_link(downloads->registries, page, reach, &url) ||
            url_reach(&url) != REACH_LOOPBACK || origins.count >= MAX_LOOPBACK_ORIGINS)
            continue;
        scoped_free char *origin = xformat("%s://%.255s:%u/", url.scheme, url.host, url.port);
        if (strmap_add(&origins, origin))
            json_put_string(loopback, NULL, origin);
    }
}

static void answer(struct downloads *downloads, const struct download *download, int64_t id,
                   const cJSON *notes, struct slice body, int file)
{
    scoped_json cJSON *reply = json_copy(notes);

    json_remove(reply, "id");
    json_put_int(reply, "id", id);
    if (downloads->registries->link_to_files) {
        /* uv installs from its own cache once the gateway has closed, so it must keep everything.
         */
        json_remove((cJSON *)json_get(reply, "headers"), "cache-control");
        bool whole = !download->head && json_get_int(reply, "status", 0) == HTTP_STATUS_OK;
        if (whole && url_is_package_file(&download->url)) {
            json_put_string(reply, "path", download->url.path);
            json_put_string(reply, "sha256", digest_of(body).hex);
        } else if (whole) {
            learn_links(downloads, &download->url, body, reply);
        }
    }
    downloads->reply(downloads->context, reply, file);
}

static bool answer_from_cache(struct downloads *downloads, const struct download *download,
                              int64_t id)
{
    struct slice body = buf_slice(&download->cached.body);
    scoped_fd int file = -1;
    struct error ignored;

    if (!download->cached.notes || memfile_create(body, &file, &ignored) < 0)
        return false;
    (void)lseek(file, 0, SEEK_SET);
    answer(downloads, download, id, download->cached.notes, body, file);
    return true;
}

static void keep(struct downloads *downloads, const struct download *download, int64_t id,
                 const cJSON *reply, int file)
{
    const struct buf *old = &download->cached.body;
    scoped_buf struct buf body = { 0 };
    struct error ignored;

    if (memfile_read(file, downloads->cache.most_bytes, &body, &ignored) == 0) {
        downloads->changed |=
            download->cached.notes &&
            (old->len != body.len || memcmp(buf_str(old), buf_str(&body), body.len) != 0);
        cache_store(&downloads->cache, download->key, reply, buf_slice(&body));
    }
    answer(downloads, download, id, reply, buf_slice(&body), file);
}

static struct strmap_entry *pending_entry(struct downloads *downloads, int64_t id)
{
    char key[24];
    (void)snprintf(key, sizeof key, "%lld", (long long)id);
    return strmap_entry(&downloads->pending, key);
}

static void on_reply(void *context, const cJSON *reply, int file)
{
    struct downloads *downloads = context;
    int64_t id = json_get_int(reply, "id", 0), status = json_get_int(reply, "status", 0);
    struct download *download = ptr_move(pending_entry(downloads, id)->value);

    if (download && file >= 0 && (status == HTTP_STATUS_OK || status == HTTP_STATUS_NOT_FOUND))
        keep(downloads, download, id, reply, file);
    else if (!download || status != HTTP_STATUS_NOT_MODIFIED ||
             !answer_from_cache(downloads, download, id))
        downloads->reply(downloads->context, reply, file);
    if (download)
        download_free(download);
}

/* A published file never changes, unless its registry's metadata says otherwise. */
static bool is_current(const struct downloads *downloads, const struct download *download)
{
    const cJSON *notes = download->cached.notes;
    const char *type = json_get_string(json_get(notes, "headers"), "content-type") ?: "";

    return downloads->repeated ||
           (!downloads->changed && url_is_package_file(&download->url) && !strstr(type, "json") &&
            json_get_int(notes, "status", 0) == HTTP_STATUS_OK);
}

/* The job's own conditions are left out, so that what comes back is whole. An index's pages come
 * uncompressed, since their links are read here. */
static cJSON *headers_to_send(const struct downloads *downloads, const cJSON *request)
{
    cJSON *headers = json_new_object();

    json_each(header, json_get_object(request, "headers")) {
        scoped_free char *name = str_lower(xstrdup(header->string));
        if (!str_starts(name, "if-") &&
            !(downloads->registries->link_to_files && str_eq(name, "accept-encoding")))
            json_put_string(headers, name, json_string(header));
    }
    return headers;
}

static void note_success(struct downloads *downloads, const cJSON *request)
{
    scoped_json cJSON *notes = json_new_object();

    json_put_int(notes, "time", time(NULL));
    if (downloads->pin && !downloads->repeated)
        cache_store(&downloads->cache, downloads->pin, notes, slice_str(""));
    downloads->reply(downloads->context, request, -1);
}

void downloads_start(struct downloads *downloads, struct fetcher *fetcher, const cJSON *request)
{
    const char *method = json_get_string(request, "method");
    int64_t id = json_get_int(request, "id", 0);
    scoped_url struct url url = { 0 };

    if (str_eq(json_get_string(request, "type"), "downloaded")) {
        note_success(downloads, request);
        return;
    }
    if (!url_parse(json_get_string(request, "url"), &url) ||
        !registries_allow(downloads->registries, method, &url) ||
        pending_entry(downloads, id)->value) {
        fetch_start(fetcher, request);
        return;
    }
    scoped_json cJSON *sent = json_copy(request);
    json_remove(sent, "headers");
    cJSON *headers = json_put(sent, "headers", headers_to_send(downloads, request));
    struct download *download = xcalloc(1, sizeof *download);
    download->key =
        xformat("%s %s\n%s\n%s\n%s", method, url.text, json_get_string(headers, "accept") ?: "",
                json_get_string(headers, "accept-encoding") ?: "",
                registries_authorization(downloads->registries, &url) ?: "");
    download->head = str_eq(method, "HEAD");
    download->url = url;
    url = (struct url){ 0 };

    if (cache_load(&downloads->cache, download->key, &download->cached) &&
        is_current(downloads, download) && answer_from_cache(downloads, download, id)) {
        download_free(download);
        return;
    }
    /* A date has only whole seconds, and could miss a release. */
    const char *tag = json_get_string(json_get(download->cached.notes, "headers"), "etag");
    if (tag)
        json_put_string(headers, "if-none-match", tag);
    pending_entry(downloads, id)->value = download;
    fetch_start(fetcher, sent);
}

static char *pin_of(const struct job_install *install, const struct registries *registries)
{
    scoped_free char *packages = strlist_join(&install->packages, "\n");
    scoped_free char *options = strlist_join(&install->options, "\n");
    struct buf pin = { 0 };

    buf_printf(&pin, "pin\n%s\n%s\n%s\n%s", install->installer, install->python ?: "", packages,
               options);
    for (size_t i = 0; i < registries->count; i++)
        buf_printf(&pin, "\n%s %s", registries->items[i].url.text,
                   registries->items[i].authorization ?: "");
    return buf_take(&pin);
}

void downloads_init(struct downloads *downloads, struct fetcher *fetcher,
                    struct registries *registries, const struct job_install *install)
{
    scoped_cache_entry struct cache_entry last = { 0 };

    *downloads = (struct downloads){ .cache = { install->cache, CACHE_MOST_BYTES, 0 },
                                     .registries = registries,
                                     .pin = install->pinned ? pin_of(install, registries) : NULL,
                                     .reply = fetcher->reply,
                                     .context = fetcher->context };
    fetcher->reply = on_reply;
    fetcher->context = downloads;
    if (downloads->pin && cache_load(&downloads->cache, downloads->pin, &last)) {
        int64_t age = time(NULL) - json_get_int(last.notes, "time", 0);
        downloads->repeated = age >= 0 && age < PIN_SECONDS;
    }
}
