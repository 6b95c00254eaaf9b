/* Mutations that keep JSON well-formed, so that most runs get past the parser. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* libFuzzer's own mutations of bytes. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Changes one value of a JSON text, or of one of its lines. Gives the new size, or 0 if it leaves
 * this turn to a mutation of bytes. */
size_t mutate_json(uint8_t *data, size_t size, size_t max_size, unsigned seed);
