/* Fair Tree's ranking of users, kept sorted from one tick to the next. */
#pragma once

#include "sim/priority/share_levels.h"
#include "sim/priority/usage.h"

typedef struct fair_tree fair_tree;

/* Keeps both pointers. */
fair_tree *fair_tree_new(const account_tree *accounts, const share_level *levels);
void fair_tree_free(fair_tree *self); /* accepts NULL */

/* Brings `factors`, the same array at each call, up to date. The book has a meter for each association. */
void fair_tree_rank(fair_tree *self, usage_book *usage, double *factors);
