/* File operations that resolve every path, and every link on the way, inside one root folder. */
#pragma once

#include <sys/types.h>

#include "proto/base/buf.h"
#include "proto/base/error.h"

/* Like openat: a close-on-exec descriptor, or -1 with errno. */
int inroot_open(int root, const char *path, int flags, mode_t mode);

/* These make missing parent folders. An existing file or link gives -EEXIST. */
int inroot_make_folder(int root, const char *path, struct error *err);
int inroot_write(int root, const char *path, struct slice bytes, mode_t mode, struct error *err);
int inroot_link(int root, const char *path, const char *target, struct error *err);

/* Reads a regular file that is no link. Beyond `limit` it keeps that much and gives -EFBIG. */
int inroot_read(int root, const char *path, size_t limit, struct buf *out);

/* A path by which this process can name what it holds open. */
struct fd_path {
    char text[32];
};
struct fd_path fd_path(int fd);

/* The target of a symbolic link, or NULL. */
char *link_target(int dir, const char *path);
