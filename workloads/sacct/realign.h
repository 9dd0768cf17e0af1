/* sacct does not escape its delimiter, so a row can have more pieces than the header has columns. The pieces are put
 * back together in the way that leaves every column with text of its own form. */
#pragma once

#include "workloads/sacct/columns.h"

enum {
    MAX_STRAY_DELIMITERS = 128,
};

/* Whether the text could be a value of that form. */
bool column_form_admits(column_form form, text_span text);

/* `pieces` are in one string, and there are `stray` more of them than columns. On success the first `column_count`
 * are the cells. Fails if there is no such way, or several that differ in more than free text. */
bool sacct_realign(const sacct_column *columns, size_t column_count, text_span *pieces, size_t stray, bool commas);
