#include "sim/priority/share_levels.h"

share_level *share_levels_new(const account_tree *accounts)
{
    const association *all = accounts->associations;
    share_level *levels = g_new0(share_level, (size_t)accounts->count);
    g_autofree double *shares_under = g_new0(double, (size_t)accounts->count);

    levels[ROOT_ASSOCIATION].parent = -1;
    for (int32_t i = 1; i < accounts->count; i++) {
        const int32_t above = all[i].parent;
        levels[i].parent = uses_shares_of_parent(&all[above]) ? levels[above].parent : above;
        shares_under[levels[i].parent] += (double)MAX(all[i].shares, 0);
    }
    for (int32_t i = 1; i < accounts->count; i++)
        if (all[i].shares > 0)
            levels[i].fraction = (double)all[i].shares / shares_under[levels[i].parent];
    return levels;
}
