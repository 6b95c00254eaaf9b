#include "sandbox/net/sink.h"

#include <poll.h>

#include "proto/base/alloc.h"

#define MAX_SENDERS 65536

static char *sender_key(int protocol, const struct endpoint *to)
{
    return xformat("%d %s %u", protocol, to->text, to->port);
}

static void remember(struct strmap *senders, const char *key, int process)
{
    if (senders->count >= MAX_SENDERS && !strmap_has(senders, key))
        return;
    struct strmap_entry *entry = strmap_entry(senders, key);
    if (!entry->value)
        entry->value = xmalloc(sizeof process);
    *(int *)entry->value = process;
}

void sink_note_sender(struct sink *sink, int protocol, const struct endpoint *to, int process)
{
    scoped_free char *key = sender_key(protocol, to);
    remember(&sink->senders, key, process);
    remember(&sink->senders, to->text, process);
}

int sink_sender(const struct sink *sink, int protocol, const struct endpoint *to)
{
    scoped_free char *key = sender_key(protocol, to);
    const int *process = strmap_get(&sink->senders, key);

    /* Fragments and other protocols have only an address to go by. */
    if (!process && to->port == 0)
        process = strmap_get(&sink->senders, to->text);
    return process ? *process : 0;
}

void sink_record_packet(struct sink *sink, int protocol, const struct endpoint *to, bool has_port,
                        struct slice data)
{
    cJSON *event = evidence_event(sink->log, "packet", sink_sender(sink, protocol, to));
    scoped_free char *numbered = xformat("ip-%d", protocol);
    bool icmp = protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6;

    json_put_string(event, "protocol",
                    protocol == IPPROTO_TCP   ? "tcp"
                    : protocol == IPPROTO_UDP ? "udp"
                    : icmp                    ? "icmp"
                                              : numbered);
    json_put_string(event, "address", to->text);
    if (has_port)
        json_put_int(event, "port", to->port);
    json_put_bytes(event, "data", data);
    evidence_write(sink->log, event);
}

bool sink_downloading(const struct sink *sink)
{
    return sink->gateway && sink->log->phase <= PHASE_INSTALL;
}

void sink_gap(struct sink *sink, const char *why_fmt, ...)
{
    va_list ap;
    va_start(ap, why_fmt);
    scoped_free char *why = xvformat(why_fmt, ap);
    va_end(ap);
    if (strmap_add(&sink->gaps, why))
        evidence_gap(sink->log, "network", "%s", why);
}

struct event *sink_event(struct sink *sink, int fd, short what, event_callback_fn callback,
                         void *context)
{
    bool input = what & EV_READ;
    struct event *event =
        event_new(sink->loop, fd, (short)(input ? what | EV_PERSIST : what), callback, context);

    /* Only for want of memory. */
    if (!event || (input && event_add(event, NULL) < 0))
        abort();
    return event;
}

bool sink_readable(int fd)
{
    struct pollfd watched = { .fd = fd, .events = POLLIN };
    return poll(&watched, 1, 0) > 0;
}
