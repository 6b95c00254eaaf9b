/* The escapes that protocols put in text. */
#pragma once

#include "proto/base/buf.h"

/* Undoes one layer of JSON, \x and percent escapes into an empty `out`, keeping everything else.
 * False if there were none. */
bool decode_escapes(struct slice in, struct buf *out);
