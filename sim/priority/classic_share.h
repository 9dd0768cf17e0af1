/* The fair share of PriorityFlags=NO_FAIR_TREE and DEPTH_OBLIVIOUS: 2^(-effective usage / shares / dampening).
 *
 * Slurm works out the usage of accounts before a tick charges the running jobs, and that of users after. */
#pragma once

#include "sim/priority/share_levels.h"
#include "sim/priority/usage.h"

/* All are fractions of the whole cluster. */
typedef struct classic_standing {
    double norm_shares;
    double norm_usage;
    double effective_usage;
} classic_standing;

/* Fills an entry of each array for every association. The book has a meter for each. */
void classic_share_compute(const account_tree *accounts, const share_level *levels, const priority_settings *rules,
                           const usage_book *usage, classic_standing *standings, double *factors);
