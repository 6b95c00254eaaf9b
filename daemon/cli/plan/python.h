/* Installed Python distributions. `sites` are site-packages folders, in the order of search. */
#pragma once

#include "daemon/cli/plan/files.h"

/* The .dist-info folder of the distribution that has this module, or console script; or NULL. */
char *python_dist_of_module(const struct strlist *sites, const char *module);
char *python_dist_of_script(const struct strlist *sites, const char *name);

/* The source folder of a distribution installed with `pip install -e`, or NULL. */
char *python_editable_source(const char *dist);

/* The file that `python -m module` runs from `folder`, or NULL. */
char *python_module_file(const char *folder, const char *module);
