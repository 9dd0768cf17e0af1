/* Slurm ignores letter case in keys, in keywords and in the names of accounts and QOS. */
#pragma once

#include <glib.h>
#include <stdbool.h>

static inline bool same_word(const char *first, const char *second)
{
    return g_ascii_strcasecmp(first, second) == 0;
}

/* A table whose keys are strings of any letter case. It owns neither keys nor values. */
GHashTable *caseless_table_new(void);
