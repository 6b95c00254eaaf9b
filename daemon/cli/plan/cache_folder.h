/* The user's folder for downloaded packages. */
#pragma once

#include "proto/job.h"

/* Makes and opens it. Without a usable one, the install simply has no cache. */
void cache_folder_attach(struct job_install *install);
