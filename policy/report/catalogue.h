/* The table of rules for readers: `mcpassay rules`, `mcpassay explain` and docs/rules.md. */
#pragma once

#include "policy/report.h"
#include "policy/rules.h"

/* The error suggests the rules with a name like `id`. */
int catalogue_find(const char *id, const struct rule **ret, struct error *err);

void catalogue_write(struct buf *out, enum report_format format);
void catalogue_write_rule(struct buf *out, const struct rule *rule, enum report_format format);

/* With `only` NULL, the whole page. */
void catalogue_write_markdown(struct buf *out, const struct rule *only);
