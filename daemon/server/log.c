#include "daemon/server/log.h"

#include <poll.h>
#include <stdio.h>
#include <time.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"

cJSON *log_line(const char *event)
{
    struct timespec now;
    struct tm utc;
    char seconds[32];

    (void)clock_gettime(CLOCK_REALTIME, &now);
    (void)strftime(seconds, sizeof seconds, "%FT%T", gmtime_r(&now.tv_sec, &utc));
    scoped_free char *time = xformat("%s.%03ldZ", seconds, now.tv_nsec / 1000000);
    cJSON *line = json_new_object();
    json_put_string(line, "time", time);
    json_put_string(line, "event", event);
    return line;
}

void log_write(cJSON *line)
{
    static int64_t dropped;
    scoped_buf struct buf text = { 0 };
    struct pollfd out = { STDERR_FILENO, POLLOUT, 0 };

    if (dropped > 0)
        json_put_int(line, "linesDropped", dropped);
    json_print(&text, line, JSON_COMPACT);
    buf_add_char(&text, '\n');
    cJSON_Delete(line);
    bool written = poll(&out, 1, 0) == 1 && fd_write_all(STDERR_FILENO, buf_slice(&text)) == 0;
    dropped = written ? 0 : dropped + 1;
}

void log_message(const char *event, const char *message)
{
    cJSON *line = log_line(event);
    json_put_string(line, "message", message);
    log_write(line);
}
