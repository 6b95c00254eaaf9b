#include "sandbox/net/fault.h"

#include <sys/socket.h>

#include "sandbox/net/answer.h"
#include "sandbox/net/flow.h"

static struct answer error_answer(int status)
{
    struct answer answer = { .status = status, .headers = json_new_object(), .file = -1 };

    json_put_string(answer.headers, "Content-Type", "application/json");
    buf_printf(&answer.body, "{\"error\":\"%1$s\",\"message\":\"%1$s\"}", http_status_str(status));
    answer.length = (int64_t)answer.body.len;
    return answer;
}

bool fault_answer(struct flow *flow, struct answer *ret)
{
    struct sink *sink = flow->sink;

    if (sink->fault == NET_FAULT_SILENCE && !sink->silent_call)
        sink->silent_call = sink->log->call;
    if (sink->fault == NET_FAULT_NONE ||
        (sink->fault == NET_FAULT_SILENCE &&
         (!sink->log->call || sink->log->call != sink->silent_call)))
        return false;
    if (sink->fault == NET_FAULT_401 || sink->fault == NET_FAULT_500) {
        *ret = error_answer(sink->fault == NET_FAULT_401 ? HTTP_STATUS_UNAUTHORIZED
                                                         : HTTP_STATUS_INTERNAL_SERVER_ERROR);
        return true;
    }
    *ret = (struct answer){ .file = -1, .length = -1 };
    flow->sending = FLOW_MUTE;
    /* This sends a reset and keeps the descriptor, which the flow closes when it next reads. */
    if (sink->fault == NET_FAULT_RESET)
        (void)connect(flow->fd, &(struct sockaddr){ AF_UNSPEC }, sizeof(struct sockaddr));
    return true;
}
