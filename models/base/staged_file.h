/* Output that appears whole or not at all: it is written beside its destination and renamed over it. */
#pragma once

#include "models/base/error.h"

#include <stdio.h>

typedef struct staged_file staged_file;

/* NULL or "-" is standard output. A device or a pipe is written directly. */
staged_file *staged_file_open(const char *path, GError **error);
FILE *staged_file_stream(staged_file *self);
/* For a library that opens the file itself, and seeks in it: a device or a pipe then gets a copy at the commit. */
const char *staged_file_temporary_path(staged_file *self, GError **error);
/* Reports any write that failed, and only otherwise replaces the destination. */
bool staged_file_commit(staged_file *self, GError **error);
/* Removes the temporary file unless it was committed. Accepts NULL. */
void staged_file_free(staged_file *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(staged_file, staged_file_free)
