/* The parts of a comparison as text or as a page. */
#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/compare/outlet.h"

/* telling_layout.c: one layout against the baseline. */
void tell_layout(const comparison *self, int32_t index, outlet *out);
/* The cells for before, after and the difference, and with replicates for its interval and the verdict. */
void tell_change_cells(const comparison *self, const change *what, metric_unit unit, outlet *out);
/* "falls from 2.0 h to 1.5 h (-30.0 min ± 4.0 min)". Release with g_free. */
char *change_phrase(const change *what, metric_unit unit);

/* " But mean turnaround rises...", if it clearly does while the wait does not; else empty. Release with g_free. */
char *turnaround_warning(const group_change *common);

/* charts.c. Each adds nothing where it has nothing to show. */
void draw_layout_changes(const comparison *self, page *html);
void draw_responses(const comparison *self, page *html);
void draw_cost_against_focus(const comparison *self, page *html);
/* `groups` may be the two ends of `total`. */
void draw_group_changes(const GArray *groups, guint total, page *html);

/* For each layout, whether no other both costs less and does better. NULL if all cost the same. `cost` is set to what
 * stands for cost: money if pools have prices, else CPUs. Release with g_free. */
bool *find_unbeaten(const comparison *self, measure *cost);

/* 1 if less of the focus is better, and -1 if more is. */
double focus_sign(const comparison *self);
