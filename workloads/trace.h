/* Reads a trace of any kind that we know, recognised by its content, plain or gzipped. */
#pragma once

#include "models/cluster/workload.h"

typedef struct trace_options {
    bool strict; /* refuse a bad row rather than skip it */
} trace_options;

/* "-" is standard input. `options` may be NULL. */
workload *trace_read(const char *path, const trace_options *options, GError **error);

/* The same, from memory. `label` stands for the file's name in messages. */
workload *trace_parse(const char *label, const char *text, size_t length, const trace_options *options, GError **error);
