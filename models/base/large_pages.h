/* Faulting in a large table a small page at a time can cost as much as filling it. */
#pragma once

#include <stddef.h>

/* A hint, for a block that is about to be filled from end to end. It does nothing where there are no large pages. */
void prefer_large_pages(void *block, size_t size);
