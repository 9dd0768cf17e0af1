#include "sim/experiment/replicates.h"

#include "workloads/dependencies.h"
#include "workloads/generators/draw.h"

static const sim_time LARGEST_USUAL_SHAKE = (sim_time)5 * MINUTE;

static bool is_generated(const study_request *request)
{
    return !request->base.trace || request->base.generator.model == MODEL_RESAMPLE;
}

uint64_t replicate_seed(const study_request *request, int32_t replicate)
{
    return (request->base.run.seed + (uint64_t)replicate) & INT64_MAX;
}

static workload *draw_window(const workload *jobs, int64_t size, uint64_t seed, GError **error)
{
    if (size > jobs->job_count) {
        fail(error, "%s has %s jobs, too few for a --window of %s", jobs->label, count_text(jobs->job_count).text,
             count_text(size).text);
        return NULL;
    }
    g_autoptr(gsl_rng) random = draw_stream_new(seed);
    const job *first = jobs->jobs + draw_index(random, jobs->job_count - (uint32_t)size + 1);
    workload *window = workload_new_like(jobs);
    workload_reserve(window, (uint32_t)size);
    for (const job *row = first; row < first + size; row++)
        window->jobs[window->job_count++] = *row;
    window->skipped = 0;
    dependencies_drop_absent(window);
    return window;
}

workload *replicate_workload(const study_request *request, const recipe *wanted, const pantry *stock, int32_t replicate,
                             GError **error)
{
    recipe own = *wanted;
    own.run.seed = replicate_seed(request, replicate);
    own.shaping.shake = replicate > 0 ? request->shake : 0;
    g_autoptr(workload) jobs = recipe_workload(&own, stock, error);
    return jobs && request->window ? draw_window(jobs, request->window, own.run.seed, error) : g_steal_pointer(&jobs);
}

sim_time replicates_usual_shake(const study_request *request, const workload *jobs)
{
    if (is_generated(request) || request->window || jobs->job_count == 0)
        return 0;
    sim_time first = SIM_NEVER;
    sim_time last = 0;
    for (job_index i = 0; i < jobs->job_count; i++) {
        first = MIN(first, jobs->jobs[i].submit);
        last = MAX(last, jobs->jobs[i].submit);
    }
    return CLAMP((last - first) / jobs->job_count, 1, LARGEST_USUAL_SHAKE);
}

char *replicates_describe(const study_request *request)
{
    GString *text = g_string_new(NULL);
    if (request->window)
        g_string_append_printf(text, "seeded windows of %s jobs from ", count_text(request->window).text);
    if (!is_generated(request))
        g_string_append(text, "the trace");
    else
        g_string_append_printf(text, "%s with seeds from %" G_GUINT64_FORMAT " up",
                               request->base.trace ? "the trace resampled" : "jobs generated", request->base.run.seed);
    if (request->shake > 0)
        g_string_append_printf(text, ", with submissions moved by up to %s in all but the first",
                               duration_text((double)request->shake).text);
    return g_string_free(text, FALSE);
}
