/* A result in HDF5, with all the inputs that a replay needs. The same result gives the same bytes. */
#pragma once

#include "models/cluster/result.h"

/* An earlier file at `path` stays whole if this fails. */
bool result_file_write(const result *run, const char *path, GError **error);

/* Refuses, by cause, a file that is damaged, foreign or of a newer format. */
result *result_file_read(const char *path, GError **error);
