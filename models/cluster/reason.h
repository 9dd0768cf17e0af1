/* Why a job waits, as squeue says it, or why it was refused, as sbatch says it.
 * The numbers may change between releases: files store the text. */
#pragma once

#include <stdbool.h>

typedef enum reason {
    REASON_NONE,
#define REASON(name, text) REASON_##name,
#include "models/cluster/reasons.def"
#undef REASON
    REASON_COUNT,
} reason;

const char *reason_text(reason why);
/* Whether it names a limit of an association or a QOS. */
bool reason_is_limit(reason why);
/* False if no reason has that text. */
bool reason_from_text(const char *text, reason *why);
