/* A grid of values shown as colours, with a key. */
#include "analysis/charts/chart_parts.h"

#include <math.h>

enum {
    CELL_HEIGHT = 24,
    KEY_STEPS = 40,
};

typedef struct shade {
    short_text code;
    bool is_dark;
} shade;

/* From nearly white at 0 to dark blue at 1, or dark red: the order shows in lightness alone. */
static shade shade_of(double depth, bool is_red)
{
    static const double blues[3][3] = {{240, 246, 251}, {125, 184, 222}, {8, 48, 107}};
    static const double reds[3][3] = {{253, 244, 236}, {247, 165, 100}, {127, 39, 4}};
    const double(*stops)[3] = is_red ? reds : blues;
    const int from = depth > 0.5;
    const double part = 2 * depth - from;
    unsigned channels[3];
    for (int i = 0; i < 3; i++)
        channels[i] = (unsigned)lround(stops[from][i] + part * (stops[from + 1][i] - stops[from][i]));
    shade out = {.is_dark = depth > 0.7};
    g_snprintf(out.code.text, sizeof out.code.text, "#%02x%02x%02x", channels[0], channels[1], channels[2]);
    return out;
}

static shade shade_at(const scale *colors, double fraction)
{
    if (colors->min >= 0 || colors->max <= 0)
        return shade_of(fraction, false);
    const double zero = scale_fraction(colors, 0);
    return shade_of(fabs(fraction - zero) / MAX(zero, 1 - zero), fraction > zero);
}

static void draw_cell(GString *out, const heat_map *map, const scale *colors, int32_t row, int32_t column, box area)
{
    const double value = map->values[row * map->column_count + column];
    const point middle = {area.left + area.width / 2, area.top + area.height / 2 + 4};
    if (!isfinite(value)) {
        svg_text(out, middle, ANCHOR_MIDDLE, TEXT_FAINT, "·");
        return;
    }
    const shade fill = shade_at(colors, scale_fraction(colors, value));
    const short_text text = chart_value_text(map->scale.unit, value);
    g_autofree char *tip = g_strdup_printf("%s, %s: %s", map->rows[row], map->columns[column], text.text);
    svg_rect(out, area, fill.code.text, tip);
    if (area.width >= 46 && svg_text_width(text.text, TEXT_PLAIN) < area.width)
        svg_text(out, middle, ANCHOR_MIDDLE, fill.is_dark ? TEXT_WHITE : TEXT_PLAIN, text.text);
}

/* Level if they fit, else slanted. Returns the height that they take. */
static double draw_column_names(GString *out, const heat_map *map, point corner, double cell_width)
{
    const double widest = chart_names_width(map->columns, map->column_count, 90);
    const bool are_level = widest + 4 <= cell_width;
    for (int32_t i = 0; i < map->column_count; i++) {
        const double x = corner.x + (i + 0.5) * cell_width;
        if (are_level) {
            svg_clipped_text(out, (point){x, corner.y + 15}, ANCHOR_MIDDLE, cell_width, map->columns[i]);
        } else {
            g_string_append_printf(out, "<g transform=\"translate(%.1f %.1f)rotate(-50)\">", x + 4, corner.y + 10);
            svg_clipped_text(out, (point){0, 0}, ANCHOR_END, widest, map->columns[i]);
            g_string_append(out, "</g>");
        }
    }
    return are_level ? 18 : 14 + widest * 0.77;
}

static void draw_key(GString *out, const heat_map *map, const scale *colors, box area)
{
    chart_draw_x_axis(out, colors, map->scale.label, area);
    const double step = area.width / KEY_STEPS;
    for (int32_t i = 0; i < KEY_STEPS; i++)
        svg_rect(out, (box){area.left + i * step, area.top, step + 0.5, area.height},
                 shade_at(colors, (i + 0.5) / KEY_STEPS).code.text, NULL);
}

static double paint_heat_map(const chart *self, double top, double width, GString *out)
{
    const heat_map *map = &self->map;
    const double names = chart_names_width(map->rows, map->row_count, width * 0.3);
    const double left = CHART_MARGIN + names + 8;
    const double grid_width = width - left - 3 * CHART_MARGIN;
    const double cell_width = grid_width / MAX(map->column_count, 1);
    const double key_width = MIN(grid_width, 340);

    extent data = {0};
    for (int32_t i = 0; i < map->row_count * map->column_count; i++)
        extent_add(&data, map->values[i]);
    const scale colors = scale_new(&map->scale, data, key_width / 44);

    svg_clipped_text(out, (point){CHART_MARGIN, top + 16}, ANCHOR_START, width - CHART_MARGIN, self->y.label);
    double y = top + 24;
    for (int32_t row = 0; row < map->row_count; row++, y += CELL_HEIGHT) {
        svg_clipped_text(out, (point){left - 8, y + CELL_HEIGHT / 2.0 + 4}, ANCHOR_END, names, map->rows[row]);
        for (int32_t column = 0; column < map->column_count; column++)
            draw_cell(out, map, &colors, row, column,
                      (box){left + column * cell_width, y, cell_width - 1, CELL_HEIGHT - 1});
    }
    y += draw_column_names(out, map, (point){left, y}, cell_width) + 15;
    svg_clipped_text(out, (point){left + grid_width / 2, y}, ANCHOR_MIDDLE, grid_width, self->x.label);

    const box key = {left + (grid_width - key_width) / 2, y + 16, key_width, 10};
    draw_key(out, map, &colors, key);
    return key.top + key.height + X_AXIS_HEIGHT;
}

chart *chart_new_heat_map(const char *title, const heat_map *map)
{
    chart *self = chart_new(paint_heat_map, title, (chart_axis){.label = map->column_label},
                            (chart_axis){.label = map->row_label});
    self->map = (heat_map){
        .columns = chart_keep_texts(self, map->columns, map->column_count),
        .column_count = map->column_count,
        .rows = chart_keep_texts(self, map->rows, map->row_count),
        .row_count = map->row_count,
        .scale = map->scale,
        .values = chart_keep_values(self, map->values, map->row_count * map->column_count),
    };
    self->map.scale.label = chart_keep_text(self, map->scale.label);
    return self;
}
