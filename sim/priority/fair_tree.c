/* The tree is visited depth first, siblings by falling level fair share. Among siblings that is the order of rising
 * usage per share, which does not move for an idle association and in which equal ratios tie exactly.
 *
 * A user who ties with the sibling before repeats the last rank given. An account that ties hands the tie to its
 * first child; the children of tied accounts are not merged. */
#include "sim/priority/fair_tree.h"

#include <math.h>

typedef struct seat {
    double usage_per_share;
    int32_t association;
    bool is_user;
} seat;

typedef struct seat_range {
    int32_t first;
    int32_t end;
} seat_range;

/* An account whose children are being visited. */
typedef struct visit {
    seat_range rest;
    double previous;
} visit;

struct fair_tree {
    const account_tree *accounts;
    const share_level *levels;
    seat *seats;          /* the children of each account together, in order */
    seat_range *children; /* by association */
    int32_t *seat_of;     /* by association; -1 for the root and for dissolved accounts */
    int32_t user_count;
    double *factor_after; /* by the number of users visited before */
    visit *path;
};

static bool has_seat(const association *member)
{
    return member->parent >= 0 && (member->user || !uses_shares_of_parent(member));
}

fair_tree *fair_tree_new(const account_tree *accounts, const share_level *levels)
{
    const size_t count = (size_t)accounts->count;
    fair_tree *self = g_new0(fair_tree, 1);
    self->accounts = accounts;
    self->levels = levels;
    self->seats = g_new0(seat, count);
    self->children = g_new0(seat_range, count);
    self->seat_of = g_new(int32_t, count);
    self->factor_after = g_new(double, count);
    self->path = g_new(visit, count);

    for (size_t i = 0; i < count; i++)
        if (has_seat(&accounts->associations[i]))
            self->children[levels[i].parent].end++;
    for (int32_t i = 0, taken = 0; i < accounts->count; i++) {
        const int32_t size = self->children[i].end;
        self->children[i] = (seat_range){taken, taken};
        taken += size;
    }
    for (int32_t i = 0; i < accounts->count; i++) {
        const association *member = &accounts->associations[i];
        self->seat_of[i] = has_seat(member) ? self->children[levels[i].parent].end++ : -1;
        if (has_seat(member))
            self->seats[self->seat_of[i]] = (seat){.association = i, .is_user = member->user != NULL};
        self->user_count += member->user != NULL;
    }
    for (int32_t i = 0; i < self->user_count; i++)
        self->factor_after[i] = (double)(self->user_count - i) / self->user_count;
    return self;
}

void fair_tree_free(fair_tree *self)
{
    if (!self)
        return;
    g_free(self->seats);
    g_free(self->children);
    g_free(self->seat_of);
    g_free(self->factor_after);
    g_free(self->path);
    g_free(self);
}

static double usage_per_share(const fair_tree *self, const usage_book *usage, int32_t index)
{
    const int64_t shares = self->accounts->associations[index].shares;
    if (shares == SHARES_OF_PARENT)
        return 0;
    return shares > 0 ? usage_scaled(usage, (uint32_t)index) / (double)shares : INFINITY;
}

/* On a tie users come first, and then, as in Slurm's own list, the association that was added last. */
static bool goes_before(const seat *a, const seat *b)
{
    if (a->usage_per_share != b->usage_per_share)
        return a->usage_per_share < b->usage_per_share;
    return a->is_user != b->is_user ? a->is_user : a->association > b->association;
}

static int compare_seats(const void *a, const void *b)
{
    return goes_before(b, a) - goes_before(a, b);
}

static void sort_all(fair_tree *self, const usage_book *usage)
{
    for (int32_t parent = 0; parent < self->accounts->count; parent++) {
        const seat_range range = self->children[parent];
        for (int32_t i = range.first; i < range.end; i++)
            self->seats[i].usage_per_share = usage_per_share(self, usage, self->seats[i].association);
        qsort(&self->seats[range.first], (size_t)(range.end - range.first), sizeof(seat), compare_seats);
        for (int32_t i = range.first; i < range.end; i++)
            self->seat_of[self->seats[i].association] = i;
    }
}

static bool ties_with_neighbour(const fair_tree *self, seat_range range, int32_t place)
{
    const double key = self->seats[place].usage_per_share;
    return (place > range.first && self->seats[place - 1].usage_per_share == key) ||
           (place + 1 < range.end && self->seats[place + 1].usage_per_share == key);
}

static void put(fair_tree *self, int32_t place, seat occupant)
{
    self->seats[place] = occupant;
    self->seat_of[occupant.association] = place;
}

/* Moves one association to where its usage now puts it. False if no rank can have changed. */
static bool reseat(fair_tree *self, const usage_book *usage, int32_t index)
{
    const int32_t from = self->seat_of[index];
    if (from < 0)
        return false;
    const seat_range range = self->children[self->levels[index].parent];
    seat mover = self->seats[from];
    mover.usage_per_share = usage_per_share(self, usage, index);
    if (mover.usage_per_share == self->seats[from].usage_per_share)
        return false;

    const bool was_tied = ties_with_neighbour(self, range, from);
    int32_t place = from;
    for (; place + 1 < range.end && goes_before(&self->seats[place + 1], &mover); place++)
        put(self, place, self->seats[place + 1]);
    for (; place > range.first && goes_before(&mover, &self->seats[place - 1]); place--)
        put(self, place, self->seats[place - 1]);
    put(self, place, mover);
    return place != from || was_tied || ties_with_neighbour(self, range, place);
}

static void give_ranks(const fair_tree *self, double *factors)
{
    visit here = {self->children[ROOT_ASSOCIATION], NAN};
    int32_t depth = 0;
    int32_t visited = 0;
    double factor = 1;

    while (here.rest.first < here.rest.end || depth > 0) {
        if (here.rest.first == here.rest.end) {
            here = self->path[--depth];
            continue;
        }
        const seat *next = &self->seats[here.rest.first++];
        const bool tied = next->usage_per_share == here.previous;
        here.previous = next->usage_per_share;
        if (next->is_user) {
            factor = tied ? factor : self->factor_after[visited];
            factors[next->association] = factor;
            visited++;
        } else {
            const seat_range below = self->children[next->association];
            self->path[depth++] = here;
            here = (visit){below, tied && below.first < below.end ? self->seats[below.first].usage_per_share : NAN};
        }
    }
}

void fair_tree_rank(fair_tree *self, usage_book *usage, double *factors)
{
    const usage_changes changes = usage_take_changes(usage);
    bool reordered = changes.all;

    if (changes.all)
        sort_all(self, usage);
    else
        for (uint32_t i = 0; i < changes.count; i++)
            reordered |= reseat(self, usage, (int32_t)changes.meters[i]);
    if (reordered)
        give_ranks(self, factors);
}
