/* Writing a file so that a reader, or a crash, finds either all of the old or all of the new. */
#pragma once

#include "proto/base/error.h"
#include "proto/base/slice.h"

/* Fails early if replace_file is bound to. */
int replace_check(const char *path, struct error *err);

/* A link is followed, and an existing file's mode is kept. */
int replace_file(const char *path, struct slice bytes, struct error *err);

/* The same, with a memory file's bytes. */
int replace_with_memfile(const char *path, int fd, size_t limit, struct error *err);

/* The same, for a file that an audit was asked for and may not have given; then `fd` is -1. It
 * tells the user, calling it `noun`. */
int replace_with_result(const char *path, const char *noun, int fd, size_t limit,
                        struct error *err);

/* Makes the folders before the path's last slash. What fails shows when a file is written there. */
void replace_make_folders(const char *path);
