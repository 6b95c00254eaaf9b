/* Splits a script into its simple commands. It reads sh, and enough of cmd and PowerShell to find
 * the programs that they run. Nothing is expanded. */
#pragma once

#include "proto/base/slice.h"
#include "proto/base/str.h"

/* Stand in a word for the output of a command: one that downloads, and any other. */
#define SHELL_DOWNLOAD "$(download)"
#define SHELL_OUTPUT "$(…)"

/* `fed` says that a download arrives on its stdin. Returns whether one may leave on its stdout. */
typedef bool shell_visitor(void *context, char *const *words, bool fed);

/* Returns whether any of its commands passes on a download. */
bool shell_split(struct slice script, shell_visitor *visit, void *context);
