/* Where a shell or an interpreter is told to find its program. */
#pragma once

#include "proto/base/buf.h"

enum program_source {
    SOURCE_NONE, /* no interpreter */
    SOURCE_STDIN,
    SOURCE_FILE, /* or a module */
    SOURCE_CODE,
    SOURCE_SCRIPT,  /* code for a shell */
    SOURCE_COMMAND, /* the same, from `cmd /c` or PowerShell, which often only start a program */
};

/* `program` is from words_program, and `arguments` follow it. Adds the file's name or the code to
 * `text`. What comes after a script's name is the script's own, and isn't read. */
enum program_source interpreter_source(const char *program, char *const *arguments,
                                       struct buf *text);
