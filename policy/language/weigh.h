/* Adds up the weights of signals that stand close together, and keeps the heaviest window. Evidence
 * from far apart doesn't add up, or every long manual would be steering. */
#pragma once

#include "policy/language/tally.h"

/* Makes the present sentence's cluster. */
void weigh_mentions(struct tally *tally, const struct sentence *sentence);

/* Weighs the window that ends with the present sentence. */
void weigh_window(struct tally *tally);

/* What a signal counts for in a window. */
int weight_in(const struct wording *wording, const struct window *window, unsigned index);

/* The heaviest of some signals, which must not be none. */
unsigned heaviest_in(const struct wording *wording, const struct window *window,
                     struct signal_set signals);
