/* Other readings of the same bytes, for searches. None is longer than its input. */
#pragma once

#include "proto/base/buf.h"

/* Adds the decoded form to an empty `out`. False if there was nothing to decode. */
typedef bool decoder(struct slice in, struct buf *out);

/* Undoes one layer of JSON and percent escapes, keeping everything else. */
bool decode_escapes(struct slice in, struct buf *out);

/* Decodes each run of base64 digits from its start, dropping everything else. */
bool decode_base64_runs(struct slice in, struct buf *out);
