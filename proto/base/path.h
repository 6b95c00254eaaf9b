/* Paths as text. Nothing here touches the file system. */
#pragma once

#include <stdbool.h>

/* `path` made absolute against `base`, without ".", ".." or repeated slashes. */
char *path_resolve(const char *base, const char *path);

/* For such paths: whether `path` is `folder` or lies below it. False if either is NULL. */
bool path_within(const char *path, const char *folder);

const char *path_name(const char *path);
char *path_parent(const char *path);
