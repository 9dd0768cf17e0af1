/* A scenario file gives names to sets of --set and --vary lines:
 *
 *   [today]
 *   [more GPUs]
 *   Pool=v100 Count={20,24}
 *
 * Lines before the first name belong to every scenario. */
#pragma once

#include "models/base/error.h"

enum {
    MAX_SCENARIOS = 1000,
};

typedef struct scenario {
    char *name; /* NULL for the one scenario of a study that has no file */
    GPtrArray *lines;
} scenario;

/* An array of scenario, each ending with the `varied` lines, which may be NULL. So may `path`. */
GPtrArray *scenarios_read(const char *path, const char *const *varied, GError **error);
