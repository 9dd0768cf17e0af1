#include "sim/cli/progress.h"

#include "models/base/units.h"

#include <stdio.h>
#include <unistd.h>

#define WIPE_LINE "\r\033[K"

enum {
    BAR_WIDTH = 24,
    FIRST_DRAW_US = G_USEC_PER_SEC / 2,
    REDRAW_US = G_USEC_PER_SEC / 10,
};

struct progress_bar {
    const char *unit;
    int64_t started_us;
    int64_t next_draw_us;
    bool on_screen;
};

progress_bar *progress_bar_new(const char *unit)
{
    progress_bar *self = g_new0(progress_bar, 1);
    self->unit = unit;
    self->started_us = g_get_monotonic_time();
    self->next_draw_us = isatty(STDERR_FILENO) ? self->started_us + FIRST_DRAW_US : INT64_MAX;
    return self;
}

void progress_bar_free(progress_bar *self)
{
    if (self && self->on_screen)
        fputs(WIPE_LINE, stderr);
    g_free(self);
}

void progress_bar_update(void *bar, int64_t done, int64_t total)
{
    progress_bar *self = bar;
    const int64_t now_us = g_get_monotonic_time();
    if (now_us < self->next_draw_us || done <= 0 || done > total)
        return;
    self->next_draw_us = now_us + REDRAW_US;
    self->on_screen = true;

    const double part = (double)done / (double)total;
    const double elapsed = (double)(now_us - self->started_us) / G_USEC_PER_SEC;
    g_autofree char *filled = g_strnfill((gsize)(part * BAR_WIDTH), '#');
    fprintf(stderr, WIPE_LINE "[%-*s] %s of %s %s, %s left", BAR_WIDTH, filled, count_text(done).text,
            count_text(total).text, self->unit, duration_text(elapsed / part - elapsed).text);
}
