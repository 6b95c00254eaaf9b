/* The links on a page of a Python package index, in its HTML or its JSON form. No I/O. */
#pragma once

#include "proto/base/slice.h"
#include "proto/base/str.h"

/* Adds each link that names a host, as an absolute URL without its fragment. */
void index_page_links(struct slice page, const char *scheme, struct strlist *out);
