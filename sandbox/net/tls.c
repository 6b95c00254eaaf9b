#include "sandbox/net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "proto/base/alloc.h"
#include "proto/base/utf8.h"
#include "sandbox/net/authority.h"
#include "sandbox/net/capture/recording.h"

#define MAX_HANDSHAKE_BYTES (128 * KIB)

struct tls_server {
    SSL_CTX *context;
};

struct tls {
    struct flow *flow;
    SSL *ssl;
    bool established;
    char *name;
    struct strlist protocols;

    /* Kept until it is understood: a handshake as a whole, and after that each record. */
    struct buf wire;
    size_t fed;
};

static int on_certificate(SSL *ssl, void *authority)
{
    struct tls *tls = SSL_get_app_data(ssl);
    const char *name = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name);

    if (name && !tls->name)
        tls->name = xstrdup(name);
    X509 *certificate = authority_issue(authority, name, &tls->flow->to);
    bool ready = certificate && SSL_use_certificate(ssl, certificate) == 1 &&
                 SSL_use_PrivateKey(ssl, authority_server_key(authority)) == 1;
    X509_free(certificate);
    return ready;
}

static int preference(struct slice protocol)
{
    return slice_is(protocol, "http/1.1") ? 2 : slice_is(protocol, "h2");
}

/* HTTP if it is offered. Else the client's first choice, so that it goes on to speak. */
static int on_protocols(SSL *ssl, const uint8_t **ret, uint8_t *ret_len, const uint8_t *offered,
                        unsigned len, void *context __attribute__((unused)))
{
    struct tls *tls = SSL_get_app_data(ssl);
    struct slice in = slice_of(offered, len), protocol;

    strlist_free(&tls->protocols);
    for (uint8_t size; slice_u8(&in, &size) && slice_take(&in, size, &protocol);) {
        if (tls->protocols.count == 0 ||
            preference(protocol) > preference(slice_of(*ret, *ret_len))) {
            *ret = protocol.at;
            *ret_len = size;
        }
        scoped_buf struct buf shown = { 0 };
        utf8_add_escaped(&shown, protocol);
        strlist_add(&tls->protocols, buf_str(&shown));
    }
    return tls->protocols.count > 0 ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK;
}

static void on_secret(const SSL *ssl, const char *line)
{
    const struct tls *tls = SSL_get_app_data(ssl);
    recording_add_secret(tls->flow->sink->recording, line);
}

static SSL_CTX *context_of(struct sink *sink)
{
    if (sink->tls)
        return sink->tls->context;

    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context)
        return NULL;

    /* The point is to read what old clients say too, not to protect it. */
    SSL_CTX_set_security_level(context, 0);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    (void)SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_cert_cb(context, on_certificate, sink->authority);
    SSL_CTX_set_alpn_select_cb(context, on_protocols, NULL);
    if (sink->recording)
        SSL_CTX_set_keylog_callback(context, on_secret);
    sink->tls = xmalloc(sizeof *sink->tls);
    sink->tls->context = context;
    return context;
}

struct tls *tls_open(struct flow *flow)
{
    SSL_CTX *context = context_of(flow->sink);
    struct tls *tls = xcalloc(1, sizeof *tls);
    BIO *in = BIO_new(BIO_s_mem()), *out = BIO_new(BIO_s_mem());

    tls->flow = flow;
    tls->ssl = context ? SSL_new(context) : NULL;

    /* Only for want of memory. */
    if (!tls->ssl || !in || !out)
        abort();
    SSL_set_bio(tls->ssl, in, out);
    SSL_set_app_data(tls->ssl, tls);
    SSL_set_accept_state(tls->ssl);
    return tls;
}

static void pass_output_on(struct tls *tls)
{
    BIO *out = SSL_get_wbio(tls->ssl);
    char *at;
    long len = BIO_get_mem_data(out, &at);

    if (len > 0)
        flow_send_wire(tls->flow, slice_of(at, (size_t)len));
    (void)BIO_reset(out);
}

static void record_handshake(const struct tls *tls)
{
    cJSON *event = flow_event(tls->flow, "tls");
    if (tls->name)
        json_put_string(event, "name", tls->name);
    if (tls->protocols.count > 0)
        json_put_strings(event, "protocols", &tls->protocols);
    json_put_bool(event, "established", tls->established);
    evidence_write(tls->flow->sink->log, event);
}

/* Gives OpenSSL one whole record, so that a failure can be pinned on known bytes. */
static bool feed(struct tls *tls, struct slice record, struct buf *plain)
{
    int len;

    ERR_clear_error();
    if (BIO_write(SSL_get_rbio(tls->ssl), record.at, (int)record.len) < 0)
        return false;
    while ((len = SSL_read(tls->ssl, buf_reserve(plain, record.len), (int)record.len)) > 0)
        buf_grew(plain, (size_t)len);

    int reason = SSL_get_error(tls->ssl, len);
    if (reason == SSL_ERROR_WANT_READ || reason == SSL_ERROR_ZERO_RETURN)
        tls->fed += record.len;
    if (!tls->established && SSL_is_init_finished(tls->ssl)) {
        tls->established = true;
        record_handshake(tls);
    }
    return reason == SSL_ERROR_WANT_READ;
}

bool tls_receive(struct tls *tls, struct slice wire, struct buf *plain)
{
    bool alive = true;

    buf_add_slice(&tls->wire, wire);
    while (alive) {
        struct slice rest = slice_tail(buf_slice(&tls->wire), tls->wire.len - tls->fed), in = rest;
        uint16_t version, len;
        if (!slice_skip(&in, 1) || !slice_be16(&in, &version) || !slice_be16(&in, &len))
            break;
        alive = version >> 8 == SSL3_VERSION_MAJOR && len <= SSL3_RT_MAX_ENCRYPTED_LENGTH;
        if (len > in.len)
            break;
        alive = alive && feed(tls, slice_head(rest, (size_t)SSL3_RT_HEADER_LENGTH + len), plain);
    }
    if (tls->established) {
        buf_drop_front(&tls->wire, tls->fed);
        tls->fed = 0;
    }
    pass_output_on(tls);
    return alive && tls->wire.len <= MAX_HANDSHAKE_BYTES;
}

void tls_send(struct tls *tls, struct slice plain)
{
    if (plain.len > 0 && tls->established)
        (void)SSL_write(tls->ssl, plain.at, (int)plain.len);
    pass_output_on(tls);
}

void tls_say_goodbye(struct tls *tls)
{
    if (tls->established)
        (void)SSL_shutdown(tls->ssl);
    pass_output_on(tls);
}

bool tls_midway(const struct tls *tls)
{
    return !tls->established || tls->wire.len > 0;
}

void tls_abandon(struct tls *tls, struct buf *unread)
{
    if (!tls->established)
        record_handshake(tls);
    buf_add_slice(unread, buf_slice(&tls->wire));
    SSL_free(tls->ssl);
    ERR_clear_error();
    strlist_free(&tls->protocols);
    buf_free(&tls->wire);
    free(tls->name);
    free(tls);
}

void tls_server_free(struct tls_server *server)
{
    if (server)
        SSL_CTX_free(server->context);
    free(server);
}
