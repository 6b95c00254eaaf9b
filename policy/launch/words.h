/* Reading the words of a command. Lists of names are written with a space between them. */
#pragma once

#include <stdbool.h>

bool words_listed(const char *word, const char *list);

/* A program's name in lower case, without its folder, ".exe" or version: "python" for
 * "/usr/bin/python3.11". */
char *words_program(const char *path);

struct word_option {
    char name[64];     /* with its dashes, cut to fit */
    const char *value; /* NULL if it has none */
};

/* Takes the next option and its value, or returns false at the first operand, having passed any
 * "--". `valued` lists the options whose value may be the next word. */
bool words_take_option(char *const **at, const char *valued, struct word_option *ret);

/* The first operand and what follows it. */
char *const *words_skip_options(char *const *at, const char *valued);

bool words_is_assignment(const char *word);
