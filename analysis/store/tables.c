/* Rows in memory, columns in the file. Every value passes through 64 bits, a double as its bit pattern. */
#include "analysis/store/store_private.h"

#include <string.h>

enum {
    BLOCK_ROWS = 4096, /* a block of rows stays in the processor's cache while its columns are taken out */
};

static const struct {
    size_t size;
    int64_t least;
    int64_t most;
} types[] = {
    [COLUMN_INT8] = {1, INT8_MIN, INT8_MAX},     [COLUMN_UINT8] = {1, 0, UINT8_MAX},
    [COLUMN_INT16] = {2, INT16_MIN, INT16_MAX},  [COLUMN_INT32] = {4, INT32_MIN, INT32_MAX},
    [COLUMN_UINT32] = {4, 0, UINT32_MAX},        [COLUMN_INT64] = {8, INT64_MIN, INT64_MAX},
    [COLUMN_DOUBLE] = {8, INT64_MIN, INT64_MAX},
};

static hid_t native_type(column_type type)
{
    const hid_t natives[] = {H5T_NATIVE_INT8,   H5T_NATIVE_UINT8, H5T_NATIVE_INT16, H5T_NATIVE_INT32,
                             H5T_NATIVE_UINT32, H5T_NATIVE_INT64, H5T_NATIVE_DOUBLE};
    return natives[type];
}

/* Runs `action` with T as the C type of the column, so that each loop is compiled for its width. */
#define WITH_TYPE(type, action)                                                                                        \
    switch (type) {                                                                                                    \
    case COLUMN_INT8:                                                                                                  \
        action(int8_t);                                                                                                \
        break;                                                                                                         \
    case COLUMN_UINT8:                                                                                                 \
        action(uint8_t);                                                                                               \
        break;                                                                                                         \
    case COLUMN_INT16:                                                                                                 \
        action(int16_t);                                                                                               \
        break;                                                                                                         \
    case COLUMN_INT32:                                                                                                 \
        action(int32_t);                                                                                               \
        break;                                                                                                         \
    case COLUMN_UINT32:                                                                                                \
        action(uint32_t);                                                                                              \
        break;                                                                                                         \
    default:                                                                                                           \
        action(int64_t);                                                                                               \
    }

static void gather(column_type type, const char *from, size_t stride, uint32_t count, int64_t *restrict values)
{
#define GATHER(T)                                                                                                      \
    for (size_t i = 0; i < count; i++) {                                                                               \
        T value;                                                                                                       \
        memcpy(&value, from + i * stride, sizeof value);                                                               \
        values[i] = (int64_t)value;                                                                                    \
    }
    WITH_TYPE(type, GATHER)
}

static inline void scatter(column_type type, char *to, size_t stride, uint32_t count, const int64_t *restrict values)
{
#define SCATTER(T)                                                                                                     \
    for (size_t i = 0; i < count; i++)                                                                                 \
    memcpy(to + i * stride, &(T){(T)values[i]}, sizeof(T))
    WITH_TYPE(type, SCATTER)
}

typedef struct open_column {
    char *path;
    handle dataset;
    column_type stored;
    bool is_constant;
    checksum total;
} open_column;

/* A table on its way into or out of the file. */
typedef struct passage {
    store *file;
    const table_layout *layout;
    uint32_t row_count;
    uint32_t column_count;
    open_column *columns;
    char *rows;
    int64_t *values;
} passage;

static passage passage_begin(store *file, const table_layout *layout, uint32_t row_count)
{
    passage self = {.file = file, .layout = layout, .row_count = row_count};
    while (layout->columns[self.column_count].name)
        self.column_count++;
    self.columns = g_new(open_column, self.column_count);
    for (uint32_t c = 0; c < self.column_count; c++)
        self.columns[c] = (open_column){.path = g_strconcat(layout->path, "/", layout->columns[c].name, NULL),
                                        .dataset = H5I_INVALID_HID};
    const size_t block_rows = CLAMP(row_count, 1, BLOCK_ROWS);
    self.rows = g_malloc0_n(block_rows, layout->row_size);
    self.values = g_new(int64_t, block_rows);
    return self;
}

static void passage_end(passage *self)
{
    for (uint32_t c = 0; c < self->column_count; c++) {
        open_column *open = &self->columns[c];
        if (store_ok(self->file))
            store_seal(self->file, open->path, open->dataset, open->total);
        handle_close(open->dataset);
        g_free(open->path);
    }
    g_free(self->columns);
    g_free(self->rows);
    g_free(self->values);
}

static void add_values(checksum *total, const int64_t *values, uint32_t count)
{
    checksum running = *total;
    for (uint32_t i = 0; i < count; i++)
        checksum_add(&running, (uint64_t)values[i]);
    *total = running;
}

/* Finds the first row, and the bits in which any row differs from it: whole rows at a time, which is many times
 * quicker than the least and greatest of each column, and tells nearly as much. */
static void survey(passage *self, row_source *source, void *context, char *restrict first_row, char *restrict varying)
{
    const size_t size = self->layout->row_size;
    for (uint32_t first = 0; first < self->row_count; first += BLOCK_ROWS) {
        const uint32_t count = MIN(BLOCK_ROWS, self->row_count - first);
        source(context, first, count, self->rows);
        if (first == 0)
            memcpy(first_row, self->rows, size);
        for (const char *row = self->rows; row < self->rows + count * size; row += size)
            for (size_t at = 0; at < size; at++)
                varying[at] = (char)(varying[at] | (row[at] ^ first_row[at]));
    }
}

/* `bits` has every bit that any value has. One is left spare, so that a reader may add two values. */
static column_type stored_type(const column *spec, int64_t bits)
{
    const bool is_time = g_strcmp0(spec->units, "s") == 0;
    if (spec->type == COLUMN_DOUBLE || (spec->units && !is_time) || bits < 0)
        return spec->type;
    if (!is_time && bits <= INT8_MAX / 2)
        return COLUMN_INT8;
    if (!is_time && bits <= INT16_MAX / 2 && types[spec->type].size >= 2)
        return COLUMN_INT16;
    return bits <= INT32_MAX / 2 && types[spec->type].size >= 4 ? COLUMN_INT32 : spec->type;
}

static void create_column(passage *self, uint32_t index, const char *first_row, const char *varying)
{
    const column *spec = &self->layout->columns[index];
    open_column *open = &self->columns[index];
    int64_t first = 0, changes = 0;
    gather(spec->type, first_row + spec->offset, 0, 1, &first);
    gather(spec->type, varying + spec->offset, 0, 1, &changes);
    open->stored = stored_type(spec, first | changes);
    /* The first column is always written out, so that a reader can bound the rows by the size of the file. */
    open->is_constant = changes == 0 && index > 0;

    g_auto(handle) properties = store_timeless_properties(H5P_DATASET_CREATE);
    if (open->is_constant) {
        const uint64_t rows = self->row_count;
        open->total = (checksum){rows * (uint64_t)first, rows * (rows + 1) / 2 * (uint64_t)first};
        char fill[sizeof first];
        scatter(open->stored, fill, 0, 1, &first);
        if (first != 0)
            H5Pset_fill_value(properties, native_type(open->stored), fill);
    }
    open->dataset =
        store_create_dataset(self->file, open->path, native_type(open->stored), self->row_count, properties);
    if (spec->units)
        store_describe(self->file, open->dataset, "units", spec->units);
    if (spec->labels)
        store_describe(self->file, open->dataset, "labels", spec->labels);
}

static void write_block(passage *self, uint32_t first, uint32_t count, char *packed)
{
    for (uint32_t c = 0; c < self->column_count; c++) {
        const column *spec = &self->layout->columns[c];
        open_column *open = &self->columns[c];
        if (open->is_constant)
            continue;
        gather(spec->type, self->rows + spec->offset, self->layout->row_size, count, self->values);
        add_values(&open->total, self->values, count);
        scatter(open->stored, packed, types[open->stored].size, count, self->values);
        store_transfer(self->file, open->path, open->dataset, native_type(open->stored), first, count, packed);
    }
}

void store_write_table(store *self, const table_layout *layout, uint32_t row_count, row_source *source, void *context)
{
    store_add_group(self, layout->path);
    if (!store_ok(self))
        return;
    passage table = passage_begin(self, layout, row_count);
    g_autofree char *first_row = g_malloc0(layout->row_size);
    g_autofree char *varying = g_malloc0(layout->row_size);
    survey(&table, source, context, first_row, varying);
    for (uint32_t c = 0; c < table.column_count; c++)
        create_column(&table, c, first_row, varying);

    g_autofree char *packed = g_malloc_n(MIN(BLOCK_ROWS, row_count), sizeof(int64_t));
    for (uint32_t first = 0; first < row_count && store_ok(self); first += BLOCK_ROWS) {
        const uint32_t count = MIN(BLOCK_ROWS, row_count - first);
        source(context, first, count, table.rows);
        write_block(&table, first, count, packed);
    }
    passage_end(&table);
}

typedef struct row_array {
    char *rows;
    size_t row_size;
} row_array;

static void copy_from_array(void *context, uint32_t first, uint32_t count, void *rows)
{
    const row_array *array = context;
    memcpy(rows, array->rows + first * array->row_size, count * array->row_size);
}

static void copy_to_array(void *context, uint32_t first, uint32_t count, const void *rows)
{
    const row_array *array = context;
    memcpy(array->rows + first * array->row_size, rows, count * array->row_size);
}

void store_write_rows(store *self, const table_layout *layout, uint32_t row_count, const void *rows)
{
    store_write_table(self, layout, row_count, copy_from_array, &(row_array){(char *)rows, layout->row_size});
}

static H5T_class_t class_of(const column *spec)
{
    return spec->type == COLUMN_DOUBLE ? H5T_FLOAT : H5T_INTEGER;
}

uint32_t store_row_count(store *self, const table_layout *layout)
{
    g_autofree char *path = g_strconcat(layout->path, "/", layout->columns[0].name, NULL);
    hsize_t length = 0;
    handle_close(store_open_dataset(self, path, class_of(&layout->columns[0]), &length));
    if (length > self->size || length > UINT32_MAX - BLOCK_ROWS)
        store_refuse(self, "%s claims more rows than the file can hold", path);
    return store_ok(self) ? (uint32_t)length : 0;
}

static bool read_block(passage *self, uint32_t first, uint32_t count)
{
    for (uint32_t c = 0; c < self->column_count; c++) {
        const column *spec = &self->layout->columns[c];
        open_column *open = &self->columns[c];
        const hid_t wide = native_type(spec->type == COLUMN_DOUBLE ? COLUMN_DOUBLE : COLUMN_INT64);
        if (!store_transfer(self->file, open->path, open->dataset, wide, first, count, self->values))
            return false;
        for (uint32_t i = 0; i < count; i++)
            if (self->values[i] < types[spec->type].least || self->values[i] > types[spec->type].most)
                return store_refuse(self->file, "%s is out of range in row %u", open->path, first + i);
        add_values(&open->total, self->values, count);
        scatter(spec->type, self->rows + spec->offset, self->layout->row_size, count, self->values);
    }
    return true;
}

void store_read_table(store *self, const table_layout *layout, row_sink *sink, void *context)
{
    passage table = passage_begin(self, layout, store_row_count(self, layout));
    for (uint32_t c = 0; c < table.column_count; c++) {
        open_column *open = &table.columns[c];
        hsize_t length = 0;
        open->dataset = store_open_dataset(self, open->path, class_of(&layout->columns[c]), &length);
        if (length != table.row_count)
            store_refuse(self, "%s is not as long as the other columns", open->path);
    }
    for (uint32_t first = 0; first < table.row_count && store_ok(self); first += BLOCK_ROWS) {
        const uint32_t count = MIN(BLOCK_ROWS, table.row_count - first);
        if (read_block(&table, first, count) && sink)
            sink(context, first, count, table.rows);
    }
    passage_end(&table);
}

void *store_read_rows(store *self, const table_layout *layout, uint32_t *row_count)
{
    *row_count = store_row_count(self, layout);
    row_array array = {g_malloc0_n(*row_count, layout->row_size), layout->row_size};
    store_read_table(self, layout, copy_to_array, &array);
    if (!store_ok(self))
        *row_count = 0;
    return array.rows;
}
