/* Slurm's compact lists of host names, such as "bw[01-04,07],gpu[1-2]x[0-3]". */
#pragma once

#include "models/base/error.h"

enum {
    HOSTLIST_MAX_NAMES = 1000000,
    HOSTLIST_MAX_NAME_LENGTH = 255,
};

/* Checks a list and counts its names, without making them. */
bool hostlist_count(const char *text, int64_t *count, GError **error);

/* The names in the order written, or NULL. A list that would pass HOSTLIST_MAX_NAMES is refused before expansion. */
GPtrArray *hostlist_expand(const char *text, GError **error);

/* Appends the names to `out` in their order, with numbered neighbours folded into ranges. */
void hostlist_append(GString *out, const char *const *hosts, size_t count);

/* Slurm's order of nodes: by text, with runs of digits compared as numbers. Like strcmp. */
int hostlist_compare_names(const char *first, const char *second);
