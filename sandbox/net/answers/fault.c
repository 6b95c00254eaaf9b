#include "sandbox/net/answers/fault.h"

#include <sys/socket.h>

#include "sandbox/net/answers/answer.h"
#include "sandbox/net/flow.h"

static struct answer error_answer(int status)
{
    scoped_json cJSON *body = json_new_object();

    json_put_string(body, "error", http_status_str(status));
    json_put_string(body, "message", http_status_str(status));
    return answer_json(status, body);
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
