#include "workloads/reading.h"

void reading_note(reading *self, note_kind kind, const char *text)
{
    notes_add(self->jobs->notes, kind, text, self->jobs->label, self->line);
}

void reading_skip(reading *self, const char *cause)
{
    self->jobs->skipped++;
    reading_note(self, NOTE_SKIPPED, cause);
}

bool reading_bad_row(reading *self, const char *cause, GError **error)
{
    if (!self->strict) {
        reading_skip(self, cause);
        return true;
    }
    fail(error, "%s; mend the row, or leave out --strict to skip it", cause);
    return reading_locate(self, error);
}

bool reading_locate(const reading *self, GError **error)
{
    if (self->line > 0)
        g_prefix_error(error, "%s:%" G_GINT64_FORMAT ": ", self->jobs->label, self->line);
    else
        g_prefix_error(error, "%s: ", self->jobs->label);
    return false;
}
