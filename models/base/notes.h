/* Nothing is dropped in silence: whatever is skipped, repaired, assumed or ignored is counted here, by cause. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum note_kind {
    NOTE_SKIPPED,      /* input rows that gave no job */
    NOTE_REPAIRED,     /* values that were changed or filled in by a stated rule */
    NOTE_ASSUMED,      /* facts that the input did not give */
    NOTE_NOT_MODELLED, /* settings that affect real scheduling and not ours */
    NOTE_NO_EFFECT,    /* scheduling settings that mean nothing in a simulation */
    NOTE_WARNING,      /* anything else that the user should know */
    NOTE_KIND_COUNT,
} note_kind;

enum {
    NOTE_MAX_PLACES = 5,
};

typedef struct note {
    note_kind kind;
    char *text; /* the cause, with no count and no place in it */
    int64_t count;
    int32_t place_count;
    char *places[NOTE_MAX_PLACES]; /* the first few, such as "trace.swf:17" */
} note;

typedef struct notes notes;

notes *notes_new(void);
void notes_free(notes *self); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(notes, notes_free)

/* Counts one case of `text`, found at file:line. `file` may be NULL, and `line` 0. */
void notes_add(notes *self, note_kind kind, const char *text, const char *file, int64_t line);
/* Counts many cases at once; none leaves no note. */
void notes_add_count(notes *self, note_kind kind, const char *text, int64_t count);
/* Adds a copy of a note, to its twin if there is one. */
void notes_add_note(notes *self, const note *other);
void notes_merge(notes *self, const notes *other);

/* In order of first appearance. */
uint32_t notes_count(const notes *self);
const note *notes_at(const notes *self, uint32_t index);
int64_t notes_total(const notes *self, note_kind kind);

const char *note_kind_name(note_kind kind); /* "skipped", "not modelled"... */
