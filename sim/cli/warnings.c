#include "sim/cli/warnings.h"

#include "analysis/summary.h"

void print_warnings(const notes *list)
{
    for (uint32_t i = 0; i < notes_count(list); i++) {
        const note *each = notes_at(list, i);
        if (each->kind != NOTE_SKIPPED && each->kind != NOTE_NOT_MODELLED && each->kind != NOTE_WARNING)
            continue;
        g_autoptr(notes) alone = notes_new();
        notes_add_note(alone, each);
        g_autoptr(GString) line = g_string_new(NULL);
        summary_append_notes(alone, line);
        fprintf(stderr, "qwhatif: %s", g_strchug(line->str));
    }
}
