/* Hands out the runs that a journal lacks, and enters them as they come back. Any thread may call it.
 * Whoever joins a replicate must make its baseline or wait for it, so each is kept to its own while that lasts. */
#pragma once

#include "sim/experiment/journal.h"
#include "sim/experiment/worker.h"

/* Part `index`, from 0, of `count`. */
typedef struct shard {
    int32_t index;
    int32_t count;
} shard;

typedef void progress_report(void *context, int64_t done, int64_t total);

typedef struct dealer dealer;

/* Borrows all that it is given. `progress` is called from one thread at a time. */
dealer *dealer_new(const design *plan, journal *log, shard part, progress_report *progress, void *progress_context);
void dealer_free(dealer *self); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dealer, dealer_free)

/* Of the runs to hand out, at the start. */
int32_t dealer_total(const dealer *self);

/* Its context is the dealer. After a failure to write, it hands out no more. */
run_exchange dealer_exchange;
/* Reports that failure. */
bool dealer_finish(dealer *self, GError **error);
