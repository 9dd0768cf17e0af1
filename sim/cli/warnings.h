/* What a user should hear of even when standard output goes to a file. */
#pragma once

#include "models/base/notes.h"

/* Prints the skipped rows, unmodelled settings and warnings among the notes on standard error, one line each. */
void print_warnings(const notes *list);
