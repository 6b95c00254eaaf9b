/* The page's form as the arguments of `audit` or `submit`. Only the fields listed in form.c become
 * options, so no request can ask for --no-sandbox, a live network or a file to be written. */
#pragma once

#include "proto/json.h"

int form_to_arguments(const cJSON *form, struct strlist *arguments, struct error *err);
