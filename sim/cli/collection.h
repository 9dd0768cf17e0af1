/* The read-only Slurm commands behind `collect`, and the site folder made from what they print. */
#pragma once

#include "models/base/units.h"

typedef struct collection {
    const char *folder;
    short_text from; /* as Slurm's commands take a time */
    short_text until;
} collection;

/* As lines for a shell, for those who would rather run them by hand. */
void collection_print_commands(const collection *self);

/* Runs them with no shell. If one that a replay needs fails, nothing is written. */
bool collection_run(const collection *self, GError **error);
