/* For "did you mean". */
#pragma once

#include <stddef.h>

/* The known word that is a slip or two of the hand away from `word`, letter case aside. NULL if there is none. */
const char *spelling_nearest(const char *word, const char *const *known, size_t count);
