/* Reading UTF-8 that may be broken, and showing text that may be hostile. */
#pragma once

#include "proto/base/buf.h"

#define UTF8_INVALID (-1)
#define UTF8_REPLACEMENT 0xFFFD

/* Takes one character from a non-empty slice. A bad byte is taken alone, as UTF8_INVALID. */
int32_t utf8_next(struct slice *in);
void utf8_add(struct buf *out, int32_t character);

/* Valid UTF-8 with no NUL: it survives as a C string and as a JSON string. */
bool utf8_is_text(struct slice bytes);

/* At most `most` bytes, ending between characters. */
struct slice utf8_head(struct slice text, size_t most);

/* Whether a character could steer a terminal, reorder text or show as nothing. */
bool utf8_is_unsafe(int32_t character);

/* Adds text as one line that is safe to show: unsafe characters and bad bytes become \n, \x1b,
 * \u{202e} and the like. Escaping twice changes nothing more. */
void utf8_add_escaped(struct buf *out, struct slice text);
char *utf8_escaped(const char *text);
