#include "proto/textfile.h"

#include <fcntl.h>

#include "proto/base/fd.h"
#include "proto/base/str.h"
#include "proto/base/utf8.h"

static int32_t unit_at(struct slice bytes, size_t at, bool big_endian)
{
    if (at + 1 >= bytes.len)
        return UTF8_REPLACEMENT;
    return bytes.at[at + !big_endian] << 8 | bytes.at[at + big_endian];
}

static void decode_utf16(struct slice bytes, bool big_endian, struct buf *out)
{
    for (size_t at = 0; at < bytes.len; at += 2) {
        int32_t unit = unit_at(bytes, at, big_endian), next = unit_at(bytes, at + 2, big_endian);
        if ((unit & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
            unit = 0x10000 + ((unit & 0x3FF) << 10 | (next & 0x3FF));
            at += 2;
        }
        if (at > 0 || unit != 0xFEFF)
            utf8_add(out, unit);
    }
}

void textfile_decode(struct slice bytes, struct buf *out)
{
    /* Without a mark, the first character gives it away: it is ASCII in every format read here. */
    bool has_pair = bytes.len >= 2;
    if (slice_starts(bytes, "\xFE\xFF") || (has_pair && !bytes.at[0] && bytes.at[1])) {
        decode_utf16(bytes, true, out);
    } else if (slice_starts(bytes, "\xFF\xFE") || (has_pair && bytes.at[0] && !bytes.at[1])) {
        decode_utf16(bytes, false, out);
    } else {
        while (slice_starts(bytes, "\xEF\xBB\xBF"))
            (void)slice_skip(&bytes, 3);
        buf_add_slice(out, bytes);
    }
}

int textfile_read(const char *path, size_t limit, struct buf *out, struct error *err)
{
    scoped_buf struct buf bytes = { 0 };
    size_t before = out->len;
    bool is_stdin = str_eq(path, "-");
    scoped_fd int file = is_stdin ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    int result = !is_stdin && file < 0
                     ? -errno
                     : fd_read_all(is_stdin ? STDIN_FILENO : file, 2 * limit + 2, &bytes);

    if (result < 0 && result != -EFBIG)
        return failure(err, -result, "cannot read %s: %s", path, strerror(-result));
    textfile_decode(buf_slice(&bytes), out);
    if (result < 0 || out->len - before > limit)
        return failure(err, EFBIG, "%s is over the limit of %zu bytes", path, limit);
    return 0;
}
