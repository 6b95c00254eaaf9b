#include "daemon/common/answer.h"

#include "proto/base/fd.h"

const char *answer_complaint(const struct frame *answer)
{
    if (!str_eq(json_get_string(answer->json, "type"), "error"))
        return NULL;
    return json_get_string(answer->json, "message") ?: "no reason was given";
}

int answer_read_json(int file, cJSON **ret, struct error *err)
{
    scoped_buf struct buf text = { 0 };

    if (memfile_read(file, REPORT_MAX_BYTES, &text, err) < 0)
        return pass_on(err);
    return json_parse(buf_slice(&text), NULL, ret, err);
}
