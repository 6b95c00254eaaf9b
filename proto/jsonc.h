/* JSON as people write it in settings files. */
#pragma once

#include "proto/base/buf.h"

/* Turns comments and trailing commas into spaces, so that every line and column stays as it was.
 * A comment that never ends is left for the parser to refuse. */
void jsonc_blank(struct buf *text);
