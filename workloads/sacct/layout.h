/* How the rows of one dump are divided, as its header shows. */
#pragma once

#include "workloads/sacct/realign.h"

enum {
    MAX_COLUMNS = 512,
    MAX_PIECES = MAX_COLUMNS + MAX_STRAY_DELIMITERS + 1,
};

typedef struct sacct_layout {
    sacct_column columns[MAX_COLUMNS];
    size_t count;
    char delimiter[8];          /* empty for fixed width */
    bool quoted;                /* cells may be in double quotes, as a spreadsheet saves them */
    size_t starts[MAX_COLUMNS]; /* fixed width: where each column begins */
} sacct_layout;

typedef enum row_fit {
    ROW_WHOLE,
    ROW_REALIGNED,
    ROW_SHORT,
    ROW_MISALIGNED,
} row_fit;

/* A header with no delimiter is divided at blanks, until sacct_layout_rule gives the widths. */
void sacct_layout_init(sacct_layout *self, text_span header);
/* Takes the widths from the line of dashes under the header. False if it is no such line. */
bool sacct_layout_rule(sacct_layout *self, text_span header, text_span dashes);

/* Divides a row at every delimiter, into at most MAX_PIECES. */
size_t sacct_layout_split(const sacct_layout *self, text_span row, text_span *pieces);
/* Divides a row into its cells. `cells` has room for MAX_PIECES. */
row_fit sacct_layout_fit(const sacct_layout *self, text_span row, text_span *cells);
