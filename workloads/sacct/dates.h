/* Dates as sacct prints them and spreadsheets respell them. With no zone they are UTC, wherever they are read. */
#pragma once

#include "models/base/line_reader.h"
#include "models/base/units.h"

/* Of dates like 01/02/2024. */
typedef enum date_order {
    ORDER_UNKNOWN,
    ORDER_DAY_FIRST,
    ORDER_MONTH_FIRST,
} date_order;

typedef enum date_verdict {
    DATE_READ,
    DATE_ABSENT, /* empty, or a word such as Unknown */
    DATE_AMBIGUOUS,
    DATE_MALFORMED,
} date_verdict;

/* The order shown by the first date in the text that has a day above 12. */
date_order date_order_shown(text_span text);

/* `unix_time` is NOT_GIVEN unless the date is read. */
date_verdict sacct_date_parse(const char *text, date_order order, sim_time *unix_time);
