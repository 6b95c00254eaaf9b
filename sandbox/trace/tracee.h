/* Reading from a thread that is stopped in a system call. Another thread can change what was read
 * before the kernel uses it, so this is good for observing only. */
#pragma once

#include <sys/types.h>

#include "proto/base/buf.h"
#include "proto/base/str.h"

/* False with errno; EPERM means that the host forbids it, not that the address is bad. */
bool tracee_read(pid_t thread, uint64_t address, void *out, size_t len);

/* The path argument at `address`, made absolute against the descriptor `dir`. NULL if unreadable.
 */
char *tracee_path(pid_t thread, int dir, uint64_t address);

/* An argv or an environment. */
void tracee_strings(pid_t thread, uint64_t address, struct strlist *out);

/* Where an entry of the thread's folder in /proc, such as "exe" or "fd/3", leads; or NULL. */
char *tracee_link(pid_t thread, const char *entry);
bool tracee_file(pid_t thread, const char *entry, struct buf *out);

/* A copy of a process's descriptor, or -1. */
int tracee_descriptor(pid_t process, int fd);
