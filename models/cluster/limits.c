#include "models/cluster/limits.h"

#include <glib.h>

limit_set *limit_set_new(void)
{
    limit_set *self = g_new(limit_set, 1);
    for (int kind = 0; kind < COUNT_LIMIT_KINDS; kind++)
        self->count[kind] = NO_LIMIT;
    for (int kind = 0; kind < TRES_LIMIT_KINDS; kind++)
        for (int tres = 0; tres < TRES_COUNT; tres++)
            self->tres[kind].of[tres] = NO_LIMIT;
    return self;
}
