#include "daemon/worker/progress.h"

#include "proto/base/utf8.h"
#include "proto/frame.h"

#define PROGRESS_DETAIL_BYTES 120

static void send_progress(enum phase phase, const char *detail)
{
    struct slice shown = utf8_head(slice_str(detail), PROGRESS_DETAIL_BYTES);
    scoped_free char *text = xstrndup((const char *)shown.at, shown.len);
    scoped_json cJSON *message = frame_message("progress");
    struct error ignored;

    json_put_string(message, "phase", phase_name(phase));
    json_put_string(message, "detail", text);
    (void)frame_send(WORKER_FD, message, NULL, 0, &ignored);
}

void progress_notice(struct progress *progress, enum phase phase, const cJSON *event)
{
    bool is_call = str_eq(json_get_string(event, "type"), "call");

    if (is_call || phase != progress->shown_phase)
        send_progress(phase, is_call ? json_get_string(event, "name") : NULL);
    progress->shown_phase = phase;
}
