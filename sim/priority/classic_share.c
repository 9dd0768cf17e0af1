#include "sim/priority/classic_share.h"

#include <math.h>

/* An association's ratio of usage to shares is its parent's, times its own ratio among its siblings. Where the two
 * pull in opposite directions, its own counts for less the further the parent is off target. */
static double oblivious_usage(classic_standing parent, double fraction, double own_usage, double sibling_usage)
{
    if (fraction <= 0 || parent.norm_shares <= 0 || parent.effective_usage <= 0 || own_usage <= 0)
        return own_usage;
    const double local_ratio = own_usage / sibling_usage / fraction;
    const double parent_excess = log(parent.effective_usage / parent.norm_shares);
    const double exponent = parent_excess * log(local_ratio) >= 0 ? 1 : 1 / (1 + 25 * parent_excess * parent_excess);
    return parent.effective_usage * fraction * pow(local_ratio, exponent);
}

static void normalise_usage(const account_tree *accounts, const usage_book *usage, classic_standing *standings)
{
    const double totals[] = {usage_scaled_before_charge(usage, ROOT_ASSOCIATION),
                             usage_scaled(usage, ROOT_ASSOCIATION)};

    for (int32_t i = 1; i < accounts->count; i++) {
        const bool is_user = accounts->associations[i].user;
        const double own = is_user ? usage_scaled(usage, (uint32_t)i) : usage_scaled_before_charge(usage, (uint32_t)i);
        standings[i].norm_usage = own > 0 && totals[is_user] > 0 ? MIN(own / totals[is_user], 1) : 0;
    }
}

/* By association, the usage of the children that compete under it. */
static double *sum_competing_usage(const account_tree *accounts, const share_level *levels,
                                   const classic_standing *standings)
{
    double *sums = g_new0(double, (size_t)accounts->count);
    for (int32_t i = 1; i < accounts->count; i++)
        if (!uses_shares_of_parent(&accounts->associations[i]))
            sums[levels[i].parent] += standings[i].norm_usage;
    return sums;
}

void classic_share_compute(const account_tree *accounts, const share_level *levels, const priority_settings *rules,
                           const usage_book *usage, classic_standing *standings, double *factors)
{
    const double dampening = (double)MAX(rules->dampening, 1);

    normalise_usage(accounts, usage, standings);
    g_autofree double *competing = rules->depth_oblivious ? sum_competing_usage(accounts, levels, standings) : NULL;
    standings[ROOT_ASSOCIATION] = (classic_standing){.norm_shares = 1, .norm_usage = NAN, .effective_usage = 1};
    factors[ROOT_ASSOCIATION] = exp2(-1 / dampening);
    for (int32_t i = 1; i < accounts->count; i++) {
        const share_level level = levels[i];
        const classic_standing parent = standings[level.parent];
        const bool as_parent = uses_shares_of_parent(&accounts->associations[i]);
        classic_standing *mine = &standings[i];
        const double own = mine->norm_usage;

        mine->norm_shares = parent.norm_shares * (as_parent ? 1 : level.fraction);
        if (level.parent == ROOT_ASSOCIATION)
            mine->effective_usage = own;
        else if (as_parent)
            mine->effective_usage = parent.effective_usage;
        else if (competing)
            mine->effective_usage = oblivious_usage(parent, level.fraction, own, competing[level.parent]);
        else
            mine->effective_usage = own + (parent.effective_usage - own) * level.fraction;
        factors[i] = mine->norm_shares > 0 ? exp2(-mine->effective_usage / (mine->norm_shares * dampening)) : 0;
    }
}
