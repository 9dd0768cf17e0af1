#include "sim/priority/fair_share.h"

#include "sim/priority/classic_share.h"
#include "sim/priority/fair_tree.h"

#include <math.h>

struct fair_share {
    const account_tree *accounts;
    const priority_settings *rules;
    share_level *levels;
    usage_book *usage;           /* a meter for each association */
    fair_tree *tree;             /* under Fair Tree */
    classic_standing *standings; /* otherwise */
    double *factors;
    sim_time fresh_until;
};

/* An account's usage covers its children's. A dump may give it more: that of users who have since been removed. */
static void add_meters(fair_share *self)
{
    const association *all = self->accounts->associations;
    g_autofree double *initial = g_new0(double, (size_t)self->accounts->count);

    for (int32_t i = self->accounts->count - 1; i >= 0; i--) {
        initial[i] = fmax(initial[i], all[i].initial_usage);
        if (all[i].parent >= 0)
            initial[all[i].parent] += initial[i];
    }
    for (int32_t i = 0; i < self->accounts->count; i++)
        usage_add_meter(self->usage, initial[i]);
}

fair_share *fair_share_new(const account_tree *accounts, const priority_settings *rules, sim_time controller_start,
                           sim_time epoch)
{
    fair_share *self = g_new0(fair_share, 1);
    self->accounts = accounts;
    self->rules = rules;
    self->levels = share_levels_new(accounts);
    self->usage = usage_book_new(rules, controller_start, epoch);
    self->factors = g_new0(double, (size_t)accounts->count);
    self->fresh_until = -SIM_NEVER;
    if (rules->no_fair_tree || rules->depth_oblivious)
        self->standings = g_new0(classic_standing, (size_t)accounts->count);
    else
        self->tree = fair_tree_new(accounts, self->levels);
    add_meters(self);
    return self;
}

void fair_share_free(fair_share *self)
{
    if (!self)
        return;
    fair_tree_free(self->tree);
    usage_book_free(self->usage);
    g_free(self->standings);
    g_free(self->levels);
    g_free(self->factors);
    g_free(self);
}

void fair_share_job_started(fair_share *self, int32_t association_index, double rate, sim_time now)
{
    usage_advance(self->usage, now);
    for (int32_t i = association_index; i >= 0; i = self->accounts->associations[i].parent)
        usage_job_started(self->usage, (uint32_t)i, rate);
}

void fair_share_job_stopped(fair_share *self, int32_t association_index, double rate, sim_time start, sim_time now)
{
    usage_advance(self->usage, now);
    for (int32_t i = association_index; i >= 0; i = self->accounts->associations[i].parent)
        usage_job_stopped(self->usage, (uint32_t)i, rate, start);
}

sim_time fair_share_last_tick(const fair_share *self, sim_time now)
{
    return usage_last_tick(self->usage, now);
}

const double *fair_share_factors(fair_share *self, sim_time now)
{
    if (now < self->fresh_until)
        return self->factors;
    self->fresh_until = fair_share_last_tick(self, now) + self->rules->calc_period;
    usage_advance(self->usage, now);
    if (self->tree) {
        fair_tree_rank(self->tree, self->usage, self->factors);
    } else {
        const usage_changes changes = usage_take_changes(self->usage);
        if (changes.all || changes.count > 0)
            classic_share_compute(self->accounts, self->levels, self->rules, self->usage, self->standings,
                                  self->factors);
    }
    return self->factors;
}

static double usage_fraction(const fair_share *self, int32_t part, int32_t whole)
{
    const double total = usage_scaled(self->usage, (uint32_t)whole);
    return total > 0 ? usage_scaled(self->usage, (uint32_t)part) / total : 0;
}

static void fill_fair_tree_columns(const fair_share *self, int32_t index, share_row *row)
{
    const association *member = &self->accounts->associations[index];
    const share_level level = self->levels[index];

    row->factor = member->user ? row->factor : NAN;
    row->effective_usage = level.parent < 0 ? 1 : usage_fraction(self, index, level.parent);
    row->norm_shares = uses_shares_of_parent(member) ? self->levels[level.parent].fraction : level.fraction;
    if (level.parent >= 0 && !uses_shares_of_parent(member))
        row->level = level.fraction > 0 ? level.fraction / row->effective_usage : 0;
}

void fair_share_rows(fair_share *self, sim_time now, share_row *rows)
{
    const double *factors = fair_share_factors(self, now);

    usage_advance(self->usage, now);
    for (int32_t i = 0; i < self->accounts->count; i++) {
        rows[i] = (share_row){
            .raw_usage = usage_raw(self->usage, (uint32_t)i),
            .norm_usage = i == ROOT_ASSOCIATION ? NAN : usage_fraction(self, i, ROOT_ASSOCIATION),
            .factor = factors[i],
            .level = NAN,
        };
        if (self->tree) {
            fill_fair_tree_columns(self, i, &rows[i]);
        } else {
            rows[i].norm_shares = self->standings[i].norm_shares;
            rows[i].norm_usage = self->standings[i].norm_usage;
            rows[i].effective_usage = self->standings[i].effective_usage;
        }
    }
}
