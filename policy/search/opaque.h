/* Tells data that may hide anything, such as ciphertext, from what honest protocols carry. */
#pragma once

#include "policy/model/canaries.h"

/* Whether `data` holds random-looking bytes, raw or encoded, that are longer than any id or digest
 * and are no signature, image or tracked credential. */
bool opaque_data(const struct canaries *canaries, struct slice data);

/* How many characters of these DNS labels look encoded rather than chosen. */
size_t opaque_label_length(struct slice labels);
