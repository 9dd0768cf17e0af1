/* The few shapes that charts are made of. Lengths are pixels, and all text is escaped here. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define INK "#1f2933"
#define FAINT_INK "#59636e"
#define GRID_INK "#e3e6ea"

/* Appends text that is safe in HTML and XML, between tags or within quotes. */
void markup_append(GString *out, const char *text);

typedef enum text_style {
    TEXT_PLAIN,
    TEXT_FAINT,
    TEXT_WHITE,
    TEXT_TITLE,
} text_style;

typedef enum text_anchor {
    ANCHOR_START,
    ANCHOR_MIDDLE,
    ANCHOR_END,
} text_anchor;

typedef struct point {
    double x;
    double y;
} point;

typedef struct box {
    double left;
    double top;
    double width;
    double height;
} box;

/* An estimate, a little generous, since the font is the reader's. */
double svg_text_width(const char *text, text_style style);
/* `at` is on the baseline. */
void svg_text(GString *out, point at, text_anchor anchor, text_style style, const char *text);
/* Ends with an ellipsis if it is wider than `room`. */
void svg_clipped_text(GString *out, point at, text_anchor anchor, double room, const char *text);
/* Ends at `at.x`, about the height `at.y`: on two lines if it is wider than `room`, and then clipped. */
void svg_row_name(GString *out, point at, double room, const char *text);
/* Breaks between words to stay within `room`, starting below at.y. Returns the y below the last line. */
double svg_paragraph(GString *out, point at, double room, text_style style, const char *text);

void svg_line(GString *out, point from, point to, const char *color, double thickness);
/* `tip` is shown on hover, and may be NULL. */
void svg_rect(GString *out, box area, const char *color, const char *tip);
/* A circle, square, diamond or triangle, by `shape` modulo 4, so that points differ by more than colour. */
void svg_symbol(GString *out, point at, int shape, const char *color, const char *tip);
