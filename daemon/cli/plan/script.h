/* Telling scripts, interpreters and shells by their names and first bytes. */
#pragma once

#include "daemon/cli/plan/files.h"

bool is_python(const char *name);
bool is_shell(const char *name);

/* A program that runs code that its arguments or its folder name. */
bool is_interpreter(const char *name);
bool is_package_manager(const char *name);

bool has_script_suffix(const char *path);
bool is_native(const char *path);

/* The words after "#!". False if the file has no such line. */
bool read_shebang(const char *path, struct strlist *out);

/* Where the command starts among the words of `env OPTION... NAME=VALUE... COMMAND`. */
size_t skip_env(const struct strlist *words);

/* Roughly: enough to spot the programs and files that shell code names. */
void split_shell_code(const char *code, struct strlist *out);
void read_shell_code(const char *path, struct strlist *out);
