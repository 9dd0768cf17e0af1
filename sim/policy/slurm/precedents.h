/* What the last backfill pass found, entry by entry.
 *
 * A search depends only on the kind of the entry, the running jobs, the promises before it and the clock. So when no
 * job has started or stopped, a pass can take over the last one's answers for as long as it meets the same kinds in the
 * same order, and the clock has not carried any of them across a boundary. */
#pragma once

#include "sim/policy/slurm/slot_search.h"

typedef struct precedents precedents;

precedents *precedents_new(const scheduler *shared, const plan *promises);
void precedents_free(precedents *self); /* accepts NULL */

void precedents_begin_pass(precedents *self);

/* True, with `found` set, if the entry's search need not be repeated. */
bool precedents_recall(precedents *self, const queue_entry *entry, slot *found);
/* Follows precedents_recall for an entry that still waits, before its promise is made. */
void precedents_record(precedents *self, const queue_entry *entry, const slot *found, bool is_promised);
