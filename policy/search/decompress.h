/* Decompression of hostile data, within limits that hold for a whole audit. */
#pragma once

#include "proto/base/buf.h"

/* It starts zeroed. */
struct decompressor {
    struct z_stream_s *zlib;
    size_t produced;
    bool cut; /* a limit left data unread */
};
void decompressor_free(struct decompressor *decompressor);

/* Undoes one HTTP content coding, into an empty `out`. False if it is unknown or doesn't fit. */
bool decompress_coding(struct decompressor *decompressor, const char *coding, struct slice data,
                       struct buf *out);

/* Replaces `out` with the next compressed stream from `*offset`. gzip, zlib and zip members are
 * found anywhere. Raw deflate and brotli have no signature, so they are tried only at the start of
 * a multipart part and, if `aligned`, of the data. */
bool decompress_next(struct decompressor *decompressor, struct slice data, bool aligned,
                     size_t *offset, struct buf *out);
