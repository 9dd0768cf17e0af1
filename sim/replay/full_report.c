#include "sim/replay/full_report.h"

#include "analysis/report/report.h"
#include "sim/replay/narration.h"

bool full_report_write(const result *run, const sim_time *detail_from, const char *path, GError **error)
{
    g_autoptr(GArray) story = run->workload->job_count <= SMALL_RUN_JOBS ? narrate(run, NULL) : NULL;
    const report_extras extras = {.story = story, .detail_from = detail_from};
    return report_write(run, &extras, path, error);
}
