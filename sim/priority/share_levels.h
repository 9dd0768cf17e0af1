/* Who competes with whom. An account with Fairshare=parent dissolves, and its children compete one level up. */
#pragma once

#include "models/cluster/accounts.h"

typedef struct share_level {
    int32_t parent;  /* the nearest ancestor that has shares of its own; -1 for the root */
    double fraction; /* of the shares of all who compete there; 0 with Fairshare=parent */
} share_level;

/* One for each association. Release with g_free. */
share_level *share_levels_new(const account_tree *accounts);

static inline bool uses_shares_of_parent(const association *member)
{
    return member->shares == SHARES_OF_PARENT && member->parent >= 0;
}
