#include "daemon/cli/display.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "daemon/cli/anchor.h"
#include "daemon/cli/baseline_file.h"
#include "daemon/cli/evidence_folder.h"
#include "daemon/cli/host_text.h"
#include "daemon/cli/network.h"
#include "daemon/common/answer.h"
#include "daemon/common/process.h"
#include "policy/report/inert.h"
#include "policy/report/text.h"
#include "proto/base/fd.h"
#include "proto/base/utf8.h"

#define ERASE_LINE "\r\033[K"

int display_open(struct display *display, struct error *err)
{
    const struct options *options = display->options;
    if (!options->output || str_in(options->output, "-", "/dev/stdout"))
        return 0;
    int fd = open(options->output, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
    if (fd < 0)
        return failure(err, errno, "cannot write %s: %m", options->output);
    display->fd = fd;
    return 0;
}

static void erase_progress(struct display *display)
{
    if (display->progress_shown)
        (void)fputs(ERASE_LINE, stderr);
    display->progress_shown = false;
}

void display_close(struct display *display)
{
    erase_progress(display);
    if (display->fd != STDOUT_FILENO)
        fd_drop(&display->fd);
}

void display_progress(struct display *display, const cJSON *progress)
{
    struct winsize size;
    if (display->on_progress) {
        display->on_progress(progress);
        return;
    }
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) < 0 || str_eq(getenv("TERM"), "dumb"))
        return;
    scoped_buf struct buf line = { 0 };
    report_add_field(&line, "", progress, "phase");
    report_add_field(&line, ": ", progress, "detail");
    /* No character is wider than its bytes, so the line can't wrap. */
    struct slice shown = utf8_head(buf_slice(&line), size.ws_col ? size.ws_col - 1U : 79);
    (void)fprintf(stderr, ERASE_LINE "%.*s", (int)shown.len, (const char *)shown.at);
    display->progress_shown = true;
}

static int write_out(struct display *display, const struct buf *text)
{
    erase_progress(display);
    bool to_file = display->fd != STDOUT_FILENO;
    struct stat st;
    bool replaces = to_file && fstat(display->fd, &st) == 0 && S_ISREG(st.st_mode);
    int result = replaces && ftruncate(display->fd, 0) < 0
                     ? -errno
                     : fd_write_all(display->fd, buf_slice(text));
    if (result == 0)
        return 0;
    process_complain("cannot write %s%s: %s", to_file ? display->options->output : "to stdout",
                     to_file ? ", so the report goes to stdout" : "", strerror(-result));
    if (to_file)
        (void)fd_write_all(STDOUT_FILENO, buf_slice(text));
    return 1;
}

int display_text(struct display *display, const struct buf *text)
{
    scoped_buf struct buf inert = { 0 };

    buf_add_slice(&inert, buf_slice(text));
    inert_defuse(&inert, display->options->format);
    return write_out(display, &inert);
}

int display_failure(struct display *display, const char *why)
{
    scoped_buf struct buf inert = { 0 };

    erase_progress(display);
    buf_add_str(&inert, why);
    inert_defuse(&inert, REPORT_TEXT);
    process_complain("%s", buf_str(&inert));
    return 1;
}

struct report_view display_view(const struct display *display)
{
    struct report_view view = { .format = display->options->format,
                                .server_name = display->options->report.server_name };
    const char *no_colour = getenv("NO_COLOR");
    struct winsize size;

    if (ioctl(display->fd, TIOCGWINSZ, &size) == 0) {
        view.columns = size.ws_col ?: 80;
        view.colour = !(no_colour && *no_colour) && !str_eq(getenv("TERM"), "dumb");
    }
    return view;
}

static int show_report(struct display *display, const cJSON *report, int events)
{
    struct report_view view = display_view(display);
    scoped_buf struct buf text = { 0 }, log = { 0 };
    struct error err;

    if (view.format == REPORT_HTML && events >= 0 && memfile_read(events, SIZE_MAX, &log, &err) < 0)
        process_complain("the page is made without the evidence: %s", err.text);
    else
        view.events = buf_slice(&log);
    scoped_free char *anchor = view.format == REPORT_SARIF ? anchor_choose(display->options) : NULL;
    scoped_json cJSON *paths = view.format == REPORT_SARIF ? anchor_paths(report) : NULL;
    view.anchor = anchor;
    view.paths = paths;
    report_show(&text, report, &view);
    int write_failed = write_out(display, &text);
    return report_exit_status(report) ?: write_failed;
}

int display_report(struct display *display, const cJSON *report)
{
    return show_report(display, report, -1);
}

static bool prints_report(enum command command)
{
    return command == COMMAND_AUDIT || command == COMMAND_WAIT || command == COMMAND_REPORT ||
           command == COMMAND_JUDGE;
}

static int show_data(struct display *display, const cJSON *data)
{
    const struct options *options = display->options;
    scoped_buf struct buf text = { 0 };

    if (options->format == REPORT_JSON) {
        json_print(&text, data, JSON_INDENTED);
        buf_add_str(&text, str_ends(buf_str(&text), "\n") ? "" : "\n");
    } else {
        host_text_write(&text, options, data);
    }
    return display_text(display, &text) ||
           (options->command == COMMAND_DOCTOR && !json_get_bool(data, "ok"));
}

/* `judge` was given the log; an audit's result carries it. */
static int events_file(const struct options *options, const struct frame *frame)
{
    return options->command == COMMAND_JUDGE ? options->job.files[JOB_FILE_EVIDENCE]
                                             : frame_result_file(frame, "events");
}

/* The attachment if the command's answer has one, else the frame's own members. */
static int read_data(enum command command, const struct frame *frame, cJSON **ret,
                     struct error *err)
{
    if (answer_complaint(frame))
        return failure(err, EINVAL, "%s", answer_complaint(frame));
    if (command == COMMAND_SUBMIT || command == COMMAND_CANCEL || command == COMMAND_STATUS) {
        *ret = json_copy(frame->json);
        json_remove(*ret, "version");
        json_remove(*ret, "type");
        return 0;
    }
    if (answer_read_json(frame->fd_count ? frame->fds[0] : -1, ret, err) < 0)
        return failure_in(err, "cannot read the answer");
    return 0;
}

int display_answer(struct display *display, const struct frame *frame)
{
    if (display->on_answer)
        return display->on_answer(display->options, frame);
    enum command command = display->options->command;
    struct error err;
    scoped_json cJSON *data = NULL;
    if (read_data(command, frame, &data, &err) < 0)
        return display_failure(display, err.text);
    int status = prints_report(command)
                     ? show_report(display, data, events_file(display->options, frame))
                     : show_data(display, data);
    int write_failed = 0;
    if (display->options->job.pins_baseline &&
        baseline_file_save(display->options, frame_result_file(frame, "baseline"), &err) < 0)
        write_failed = display_failure(display, err.text);
    if (display->options->evidence && evidence_folder_save(display->options, frame, &err) < 0)
        write_failed = display_failure(display, err.text);
    if (display->options->job.records_session &&
        network_save_session(display->options, frame_result_file(frame, "session"), &err) < 0)
        write_failed = display_failure(display, err.text);
    return status ? status : write_failed;
}
