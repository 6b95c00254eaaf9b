#include "policy/search/decompress.h"

#define ZLIB_CONST
#include <brotli/decode.h>
#include <zlib.h>

#include "proto/base/alloc.h"
#include "proto/base/str.h"

#define MOST_PER_STREAM (32 * MIB)
#define MOST_IN_ALL (256 * MIB)
#define COST_OF_TRYING 16
#define SHORTEST_STREAM 17
#define ZIP_HEADER 30
#define RAW_DEFLATE (-MAX_WBITS)
#define GZIP_OR_ZLIB (MAX_WBITS + 32)

void decompressor_free(struct decompressor *decompressor)
{
    if (decompressor->zlib)
        (void)inflateEnd(decompressor->zlib);
    free(decompressor->zlib);
}

/* How much more may be written now: a step that grows with the output, or 0 at a limit. */
static size_t room(struct decompressor *decompressor, const struct buf *out)
{
    if (out->len >= MOST_PER_STREAM || decompressor->produced + out->len >= MOST_IN_ALL) {
        decompressor->cut = true;
        return 0;
    }
    return out->len < KIB ? KIB : out->len < MIB ? out->len : MIB;
}

/* Any bytes decode for a while, so a stream that doesn't end must at least have expanded. Gives the
 * bytes used, or 0 with `out` emptied. */
static size_t settle(struct decompressor *decompressor, struct buf *out, size_t used, bool credible)
{
    decompressor->produced += out->len + COST_OF_TRYING;
    if (credible && out->len > 0)
        return used;
    buf_truncate(out, 0);
    return 0;
}

static size_t inflate_stream(struct decompressor *decompressor, struct slice data, int format,
                             struct buf *out)
{
    int status = Z_OK;

    if (!decompressor->zlib) {
        decompressor->zlib = xcalloc(1, sizeof(z_stream));
        if (inflateInit(decompressor->zlib) != Z_OK)
            abort();
    }
    z_stream *zlib = decompressor->zlib;
    (void)inflateReset2(zlib, format);
    zlib->next_in = data.at;
    zlib->avail_in = (uInt)slice_head(data, UINT32_MAX).len;
    for (size_t step; status == Z_OK && (step = room(decompressor, out));) {
        zlib->next_out = (Bytef *)buf_reserve(out, step);
        zlib->avail_out = (uInt)step;
        status = inflate(zlib, Z_NO_FLUSH);
        buf_grew(out, step - zlib->avail_out);
    }
    size_t used = (size_t)(zlib->next_in - data.at);
    bool ended = status == Z_STREAM_END || status == Z_BUF_ERROR;
    bool credible = format == RAW_DEFLATE ? used >= SHORTEST_STREAM &&
                                                (ended || status == Z_OK || out->len > 2 * used)
                                          : ended || out->len >= SHORTEST_STREAM;
    return settle(decompressor, out, used, credible);
}

static size_t unbrotli_stream(struct decompressor *decompressor, struct slice data, struct buf *out)
{
    BrotliDecoderState *brotli = BrotliDecoderCreateInstance(NULL, NULL, NULL);
    BrotliDecoderResult status = BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT;
    struct slice rest = data;

    if (!brotli)
        abort();
    for (size_t step;
         status == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT && (step = room(decompressor, out));) {
        uint8_t *to = (uint8_t *)buf_reserve(out, step);
        size_t left = step;
        status = BrotliDecoderDecompressStream(brotli, &rest.len, &rest.at, &left, &to, NULL);
        buf_grew(out, step - left);
    }
    BrotliDecoderDestroyInstance(brotli);
    return settle(decompressor, out, data.len - rest.len,
                  status == BROTLI_DECODER_RESULT_SUCCESS ||
                      status == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT);
}

bool decompress_coding(struct decompressor *decompressor, const char *coding, struct slice data,
                       struct buf *out)
{
    size_t offset = 0;

    if (!str_in(coding, "gzip", "x-gzip", "deflate", "br"))
        return false;
    if (str_eq(coding, "br"))
        return unbrotli_stream(decompressor, data, out) > 0;
    offset = inflate_stream(decompressor, data, GZIP_OR_ZLIB, out);
    if (offset == 0)
        return inflate_stream(decompressor, data, RAW_DEFLATE, out) > 0;
    /* Further gzip members, or whatever else follows, stay as they are for the search. */
    buf_add(out, data.at + offset, data.len - offset);
    return true;
}

static size_t try_unsigned_formats(struct decompressor *decompressor, struct slice data,
                                   struct buf *out)
{
    struct slice start = slice_head(data, SHORTEST_STREAM);
    size_t binary = 0;

    for (size_t i = 0; i < start.len; i++)
        binary += start.at[i] >= 0x7F || start.at[i] < '\t';
    if (start.len < SHORTEST_STREAM || binary == 0)
        return 0;
    /* Brotli goes first, because far fewer bytes pass for it by chance. */
    size_t used = unbrotli_stream(decompressor, data, out);
    return used > 0 ? used : inflate_stream(decompressor, data, RAW_DEFLATE, out);
}

/* `data` has at least SHORTEST_STREAM bytes. */
static size_t try_signatures(struct decompressor *decompressor, struct slice data, struct buf *out)
{
    const uint8_t *at = data.at;
    size_t header = 0, used = 0;

    if ((at[0] == 0x1F && at[1] == 0x8B && at[2] == Z_DEFLATED) ||
        (at[0] == 0x78 && (at[1] == 0x01 || at[1] == 0x5E || at[1] == 0x9C || at[1] == 0xDA)))
        return inflate_stream(decompressor, data, GZIP_OR_ZLIB, out);
    if (at[0] == '\r' && slice_starts(data, "\r\n\r\n") && slice_skip(&data, header = 4))
        used = try_unsigned_formats(decompressor, data, out);
    else if (at[0] == 'P' && data.len > ZIP_HEADER && slice_starts(data, "PK\3\4") &&
             at[8] == Z_DEFLATED) {
        header = ZIP_HEADER + (size_t)(at[26] + at[28]) + 256 * (size_t)(at[27] + at[29]);
        if (slice_skip(&data, header))
            used = inflate_stream(decompressor, data, RAW_DEFLATE, out);
    }
    return used > 0 ? header + used : 0;
}

bool decompress_next(struct decompressor *decompressor, struct slice data, bool aligned,
                     size_t *offset, struct buf *out)
{
    static const bool may_start[256] = {
        [0x1F] = true, [0x78] = true, ['\r'] = true, ['P'] = true
    };

    buf_truncate(out, 0);
    for (size_t at = *offset; at + SHORTEST_STREAM <= data.len; at++) {
        size_t used = 0;
        if (may_start[data.at[at]])
            used = try_signatures(decompressor, slice_of(data.at + at, data.len - at), out);
        if (at == 0 && used == 0 && aligned)
            used = try_unsigned_formats(decompressor, data, out);
        if (used > 0) {
            *offset = at + used;
            return true;
        }
    }
    return false;
}
