/* A progress bar with the time left, on standard error. It draws only on a terminal, and only once the work has taken
 * half a second. Use it from one thread at a time. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct progress_bar progress_bar;

/* `unit` names what is counted, such as "jobs", and must outlive the bar. */
progress_bar *progress_bar_new(const char *unit);
/* Wipes the bar from the screen. Accepts NULL. */
void progress_bar_free(progress_bar *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(progress_bar, progress_bar_free)

/* `bar` is a progress_bar; the type is that of an observer's `progress`. Cheap enough to call often. */
void progress_bar_update(void *bar, int64_t done, int64_t total);
