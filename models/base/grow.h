/* Plain arrays that grow by doubling, for the hot paths where GArray's append is too slow. */
#pragma once

#include <glib.h>
#include <string.h>

/* Makes room for `needed` items in `items`, which has room for `capacity` (a uint32_t). */
#define GROW(items, capacity, needed)                                                                                  \
    do {                                                                                                               \
        if (G_UNLIKELY((needed) > (capacity))) {                                                                       \
            (capacity) = MAX(MAX((uint32_t)(needed), 2 * (capacity)), 8U);                                             \
            (items) = g_realloc_n(items, capacity, sizeof *(items));                                                   \
        }                                                                                                              \
    } while (0)

/* The same, with the new items all zero. */
#define GROW_ZEROED(items, capacity, needed)                                                                           \
    do {                                                                                                               \
        const uint32_t known_ = (capacity);                                                                            \
        GROW(items, capacity, needed);                                                                                 \
        if (G_UNLIKELY((capacity) > known_))                                                                           \
            memset((items) + known_, 0, ((capacity)-known_) * sizeof *(items));                                        \
    } while (0)
