/* --baseline for a whole batch. */
#pragma once

#include "daemon/cli/options.h"

struct batch_baseline {
    cJSON *old;  /* what the file holds, or NULL */
    bool renews; /* it is to be written, not compared with */
};

/* `ret` starts zeroed, and the caller frees `old`. */
int batch_baseline_open(const struct options *options, struct batch_baseline *ret,
                        struct error *err);

/* Writes it if it renews. Only a whole record may: a shard's or a cancelled one leaves it alone. */
int batch_baseline_save(const struct options *options, const struct batch_baseline *baseline,
                        const cJSON *record, struct error *err);
