/* Base64 and hexadecimal digits, kept here so that the client needs no TLS library. */
#pragma once

#include "proto/base/buf.h"

void base64_encode(struct buf *out, struct slice bytes);

/* Takes either alphabet, with or without padding. False, adding nothing, on any other byte. */
bool base64_decode(struct buf *out, struct slice text);

/* The value of one digit, or -1. */
int base64_digit(uint8_t c);
int hex_digit(uint8_t c);
