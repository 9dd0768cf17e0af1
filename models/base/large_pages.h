/* Faulting in a large table a small page at a time can cost as much as filling it. */
#pragma once

#include <stddef.h>

/* Like g_malloc_n, for a table that is about to be filled from its start: a large one gets large pages, where the
 * system has them. g_realloc and g_free take it. */
void *large_table_new(size_t count, size_t item_size);
