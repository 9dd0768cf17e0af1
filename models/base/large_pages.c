#include "models/base/large_pages.h"

#include <glib.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    LARGE_PAGE = 2 << 20,
};

void *large_table_new(size_t count, size_t item_size)
{
    const size_t size = count * item_size, whole_pages = (size + LARGE_PAGE - 1) / LARGE_PAGE * LARGE_PAGE;
    void *table = size >= LARGE_PAGE / 2 ? aligned_alloc(LARGE_PAGE, whole_pages) : NULL;
    if (!table)
        return g_malloc_n(count, item_size);
#ifdef MADV_HUGEPAGE
    madvise(table, whole_pages, MADV_HUGEPAGE);
#endif
    return table;
}
