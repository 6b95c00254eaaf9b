/* What the client and the daemon do alike as processes: signals, messages and children. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "proto/base/error.h"

/* Call first. Fills closed standard descriptors, so that no socket takes their place, and turns
 * SIGPIPE into write errors. */
void process_init(void);

/* Blocks SIGCHLD and the signals that ask a program to stop, and gives a descriptor for them. */
int process_watch_signals(int *ret_fd, struct error *err);

/* The number of the next signal on that descriptor, or 0. */
int process_next_signal(int fd);

/* Empties that descriptor. True if a signal asked to stop. */
bool process_stop_requested(int fd);

/* One escaped line on stderr, after the program's name. */
void process_complain(const char *fmt, ...) __attribute__((format(printf, 1, 2)));

/* Starts argv[0] in "/" and a session of its own, with default signals. It gets `fd` as descriptor
 * `fd_as`, stderr if `with_stderr`, /dev/null as its other standard descriptors, and no more. */
int process_spawn(char *const *argv, char *const *env, int fd, int fd_as, bool with_stderr,
                  pid_t *ret, struct error *err);

/* The path of one of our programs, which lie in one folder. */
int process_find_sibling(const char *name, char **ret, struct error *err);

/* The cores that this process may use. */
size_t process_count_cores(void);

/* "exited with status 1", "was killed by SIGKILL". */
char *process_describe_end(int wait_status);

/* poll's timeout for a deadline, which is INT64_MAX for none. */
int process_timeout(int64_t deadline_ms);
