/* Text files as editors and shells save them. */
#pragma once

#include "proto/base/buf.h"
#include "proto/base/error.h"

/* Adds the text as UTF-8 with no byte-order mark. It may be UTF-8, or UTF-16 in either order. */
void textfile_decode(struct slice bytes, struct buf *out);

/* Reads and decodes a file, or standard input for "-". `limit` applies to the decoded text. */
int textfile_read(const char *path, size_t limit, struct buf *out, struct error *err);
