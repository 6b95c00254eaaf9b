/* What each contact carried: its canaries, whole or in pieces, and what couldn't be read. */
#pragma once

#include "policy/model/traffic.h"

void contents_read(struct traffic *traffic, const struct canaries *canaries);
