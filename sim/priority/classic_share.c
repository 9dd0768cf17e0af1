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

/* By association, the usage of the children that compete under it. */
static double *sum_competing_usage(const account_tree *accounts, const share_level *levels, const usage_book *usage)
{
    double *sums = g_new0(double, (size_t)accounts->count);
    for (int32_t i = 1; i < accounts->count; i++)
        if (!uses_shares_of_parent(&accounts->associations[i]))
            sums[levels[i].parent] += usage_scaled(usage, (uint32_t)i);
    return sums;
}

void classic_share_compute(const account_tree *accounts, const share_level *levels, const priority_settings *rules,
                           const usage_book *usage, classic_standing *standings, double *factors)
{
    const double total = usage_scaled(usage, ROOT_ASSOCIATION);
    const double dampening = (double)MAX(rules->dampening, 1);
    g_autofree double *competing = rules->depth_oblivious ? sum_competing_usage(accounts, levels, usage) : NULL;

    standings[ROOT_ASSOCIATION] = (classic_standing){.norm_shares = 1, .effective_usage = 1};
    factors[ROOT_ASSOCIATION] = exp2(-1 / dampening);
    for (int32_t i = 1; i < accounts->count; i++) {
        const share_level level = levels[i];
        const classic_standing parent = standings[level.parent];
        const double own = total > 0 ? fmin(usage_scaled(usage, (uint32_t)i) / total, 1) : 0;
        classic_standing *mine = &standings[i];

        *mine = (classic_standing){.norm_shares = parent.norm_shares * level.fraction, .effective_usage = own};
        if (uses_shares_of_parent(&accounts->associations[i]))
            *mine = level.parent == ROOT_ASSOCIATION ? (classic_standing){1, own} : parent;
        else if (level.parent != ROOT_ASSOCIATION && competing)
            mine->effective_usage = oblivious_usage(parent, level.fraction, own, competing[level.parent] / total);
        else if (level.parent != ROOT_ASSOCIATION)
            mine->effective_usage = own + (parent.effective_usage - own) * level.fraction;
        factors[i] = mine->norm_shares > 0 ? exp2(-mine->effective_usage / mine->norm_shares / dampening) : 0;
    }
}
