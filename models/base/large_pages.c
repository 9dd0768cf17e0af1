#include "models/base/large_pages.h"

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>

void prefer_large_pages(void *block G_GNUC_UNUSED, size_t size G_GNUC_UNUSED)
{
#ifdef MADV_HUGEPAGE
    const size_t page = 2 << 20;
    const size_t lead = (page - (uintptr_t)block % page) % page;
    if (size >= lead + page)
        madvise((char *)block + lead, (size - lead) / page * page, MADV_HUGEPAGE);
#endif
}
