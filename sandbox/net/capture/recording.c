#include "sandbox/net/capture/recording.h"

#include "proto/base/alloc.h"
#include "sandbox/net/capture/ring.h"

/* The ring outlasts what a connection's socket buffers take between two turns of the loop. */
#define RING_BYTES (16 * MIB)
#define RING_PACKETS ((int)(RING_BYTES / RING_SLOT_BYTES))

#define SUBJECT "the saved capture"

struct recording {
    struct sink *sink;
    size_t limit;
    struct buf packets, secrets;
    bool full, lossy;

    pcap_t *format, *live;
    pcap_dumper_t *dumper; /* writes to `packets` */
    struct event *readable;
    char problem[PCAP_ERRBUF_SIZE]; /* why there is no `live` */
};

static ssize_t append(void *buf, const char *bytes, size_t len)
{
    buf_add(buf, bytes, len);
    return (ssize_t)len;
}

struct recording *recording_create(struct sink *sink, size_t limit)
{
    struct recording *recording = xmalloc(sizeof *recording);

    *recording = (struct recording){ .sink = sink,
                                     .limit = limit,
                                     .format = pcap_open_dead(DLT_EN10MB, RING_SLOT_BYTES) };
    FILE *file = fopencookie(&recording->packets, "w", (cookie_io_functions_t){ .write = append });

    /* Only for want of memory. */
    if (!recording->format || !file || setvbuf(file, NULL, _IONBF, 0) != 0)
        abort();
    recording->dumper = pcap_dump_fopen(recording->format, file);
    if (!recording->dumper)
        abort();
    return recording;
}

/* Whether to keep `len` more bytes. Once something hasn't fitted, nothing more does. */
static bool admits(struct recording *recording, const struct buf *kept, size_t len)
{
    if (sink_downloading(recording->sink))
        return false;
    if (kept->len + len > recording->limit)
        recording->full = true;
    return !recording->full;
}

static void on_packet(u_char *context, const struct pcap_pkthdr *header, const u_char *bytes)
{
    struct recording *recording = (void *)context;

    if (!admits(recording, &recording->packets, sizeof *header + header->caplen))
        return;
    pcap_dump((u_char *)recording->dumper, header, bytes);
    if (header->caplen < header->len)
        recording->lossy = true;
}

void recording_drain(struct recording *recording)
{
    if (!recording || !recording->readable)
        return;
    if (pcap_dispatch(recording->live, RING_PACKETS, on_packet, (u_char *)recording) < 0) {
        recording->lossy = true;
        event_free(ptr_move(recording->readable));
    }
}

static void on_readable(int fd __attribute__((unused)), short what __attribute__((unused)),
                        void *recording)
{
    recording_drain(recording);
}

void recording_open(struct recording *recording)
{
    if (recording)
        recording->live = ring_open(RING_BYTES, NULL, recording->problem);
}

void recording_start(struct recording *recording)
{
    if (!recording)
        return;
    if (!recording->live) {
        evidence_skipped(recording->sink->log, SUBJECT, "it is empty, as it could not start: %s",
                         recording->problem);
        return;
    }
    recording->readable = sink_event(recording->sink, pcap_get_selectable_fd(recording->live),
                                     EV_READ, on_readable, recording);
}

void recording_add_secret(struct recording *recording, const char *key_log_line)
{
    if (recording && admits(recording, &recording->secrets, strlen(key_log_line) + 1))
        buf_printf(&recording->secrets, "%s\n", key_log_line);
}

void recording_finish(struct recording *recording)
{
    struct pcap_stat counts;

    if (!recording)
        return;
    recording_drain(recording);
    if (recording->readable) {
        if (pcap_stats(recording->live, &counts) < 0 || counts.ps_drop > 0)
            recording->lossy = true;
        event_free(ptr_move(recording->readable));
    }
    if (recording->full)
        evidence_skipped(recording->sink->log, SUBJECT,
                         "it ends at its limit of %zu bytes; no finding depends on it",
                         recording->limit);
    else if (recording->lossy)
        evidence_skipped(recording->sink->log, SUBJECT,
                         "it lacks some packets; no finding depends on it");
}

static void hand_over(struct buf *from, struct buf *to)
{
    buf_free(to);
    *to = *from;
    *from = (struct buf){ 0 };
}

void recording_take(struct recording *recording, struct buf *ret_pcap, struct buf *ret_keys)
{
    if (!recording)
        return;
    hand_over(&recording->packets, ret_pcap);
    hand_over(&recording->secrets, ret_keys);
}

struct pcap *recording_release(struct recording *recording)
{
    if (!recording)
        return NULL;
    if (recording->readable)
        event_free(ptr_move(recording->readable));
    return ptr_move(recording->live);
}

void recording_free(struct recording *recording)
{
    if (!recording)
        return;
    pcap_dump_close(recording->dumper);
    pcap_close(recording->format);
    buf_free(&recording->packets);
    buf_free(&recording->secrets);
    free(recording);
}
