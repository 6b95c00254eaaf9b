/* Listing a folder. */
#pragma once

#include <dirent.h>
#include <sys/types.h>

/* NULL with errno on failure. The last part of `path` may not be a link. */
DIR *folder_open(int dir, const char *path);

/* The next entry other than "." and "..", with d_type always filled in; NULL at the end. */
const struct dirent *folder_next(DIR *folder);

/* For a listing of /proc. 0 after the last. */
pid_t folder_next_pid(DIR *folder);

void folder_drop(DIR **folder);
#define scoped_folder __attribute__((cleanup(folder_drop)))
