/* What stands between the braces of a --vary line: "15,30,60", "8..32..8", "1h..4h", or "a,b|c" where the choices hold
 * commas themselves. Lists may hold ranges. */
#pragma once

#include "models/base/error.h"

/* An array of strings, or NULL with a usage error if there are none or more than `most`. */
GPtrArray *choices_parse(const char *text, int32_t most, GError **error);
