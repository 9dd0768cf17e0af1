#include "sim/experiment/recipe.h"

#include "models/presets/presets.h"
#include "workloads/inferred_site.h"

#include <string.h>

recipe recipe_default(void)
{
    recipe self = {.shaping = shaping_none(), .run = run_options_default()};
    self.run.policy = NULL;
    return self;
}

static bool find_warm_start(pantry *self, const recipe *wanted, GError **error)
{
    if (!wanted->warm_start)
        return true;
    if (!self->trace || wanted->generator.model == MODEL_RESAMPLE)
        return fail_usage(error, "--warm-start needs the recorded schedule of a --trace, which generated jobs lack");
    return workload_moment_parse(self->trace, wanted->warm_start, &self->warm_start, error);
}

/* With no site named, the workload says which one suits it. */
static bool choose_site(pantry *self, const recipe *wanted, GError **error)
{
    const workload *trace = self->trace;
    if (wanted->processors)
        self->processors = wanted->processors;
    else if (!trace && wanted->generator.model == MODEL_LUBLIN)
        self->processors = LUBLIN_PROCESSORS;
    else if (trace && trace->format == WORKLOAD_SWF)
        self->processors = trace->processors;
    else if (trace && trace->format == WORKLOAD_SACCT)
        return (self->site = site_source_infer(trace, error));
    else
        self->site = preset_source(DEFAULT_PRESET);
    return true;
}

static bool load_usage(pantry *self, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return !path || g_file_get_contents(path, &self->usage, NULL, &cause) || fail(error, "%s", cause->message);
}

pantry *pantry_new(const recipe *wanted, const site_source *site, const workload *trace, GError **error)
{
    if (site && wanted->processors) {
        fail_usage(error, "--procs stands in for --cluster; give one or the other");
        return NULL;
    }
    g_autoptr(pantry) self = g_new0(pantry, 1);
    self->site = site ? site_source_copy(site) : NULL;
    self->trace = trace ? workload_ref(trace) : NULL;
    self->processors = NOT_GIVEN;
    self->warm_start = SIM_NEVER;
    if (!load_usage(self, wanted->usage, error) || !find_warm_start(self, wanted, error))
        return NULL;
    return self->site || choose_site(self, wanted, error) ? g_steal_pointer(&self) : NULL;
}

pantry *pantry_load(const recipe *wanted, GError **error)
{
    g_autoptr(site_source) site = NULL;
    g_autoptr(workload) trace = NULL;
    if (wanted->site && !(site = site_source_open(wanted->site, error)))
        return NULL;
    if (wanted->trace && !(trace = trace_read(wanted->trace, &wanted->reading, error)))
        return NULL;
    return pantry_new(wanted, site, trace, error);
}

void pantry_free(pantry *self)
{
    if (!self)
        return;
    site_source_free(self->site);
    g_free(self->usage);
    workload_unref(self->trace);
    g_free(self);
}

run_options recipe_options(const recipe *self, const pantry *stock)
{
    run_options options = self->run;
    if (!options.policy)
        options.policy = stock->site ? "slurm" : "easy";
    if (stock->warm_start != SIM_NEVER)
        options.warm_start = stock->warm_start;
    return options;
}

static site_source *bare_pool(const pantry *stock, bool node_for_each, GError **error)
{
    /* No job, no need of a size. */
    const int64_t processors = stock->processors <= 0 && !stock->trace->job_count ? 1 : stock->processors;
    if (processors <= 0)
        fail(error,
             "%s does not say how large the machine is: give --procs N or --cluster, or add the line "
             "'; MaxProcs: N'",
             stock->trace->label);
    else if (processors > (node_for_each ? MAX_NODES : INT32_MAX))
        fail(error, "a pool of %s processors is too large for this policy; describe its nodes with --cluster",
             count_text(processors).text);
    else
        return site_source_bare_pool(processors, node_for_each);
    return NULL;
}

/* A change to a bare pool's Count must count processors, under every policy. */
static bool changes_pool(const recipe *self)
{
    for (const char *const *line = self->changes; line && *line; line++)
        if (g_regex_match_simple("^\\s*(#SIM\\s+)?Pool\\s*=", *line, G_REGEX_CASELESS, 0))
            return true;
    return false;
}

cluster *recipe_cluster(const recipe *self, const pantry *stock, GError **error)
{
    const bool by_node = strcmp(recipe_options(self, stock).policy, "slurm") == 0 || changes_pool(self);
    g_autoptr(site_source) source = stock->site ? site_source_copy(stock->site) : bare_pool(stock, by_node, error);
    if (!source)
        return NULL;
    if (stock->usage)
        site_source_add_file(source, "usage.txt", stock->usage);
    for (const char *const *line = self->changes; line && *line; line++)
        site_source_add_override(source, *line);
    return cluster_from_source(source, error);
}

static workload *generate_jobs(const recipe *self, const pantry *stock, GError **error)
{
    const recipe unchanged = recipe_default();
    g_autoptr(cluster) site = recipe_cluster(&unchanged, stock, NULL);
    /* The changes may be what makes the site readable. */
    if (!site)
        site = recipe_cluster(self, stock, error);
    return site ? workload_generate(&self->generator, site, stock->trace, self->run.seed, error) : NULL;
}

workload *recipe_workload(const recipe *self, const pantry *stock, GError **error)
{
    const bool as_read = stock->trace && self->generator.model != MODEL_RESAMPLE;
    g_autoptr(workload) jobs = as_read ? workload_ref(stock->trace) : generate_jobs(self, stock, error);
    shaping how = self->shaping;
    if (!jobs || (self->from && !workload_moment_parse(jobs, self->from, &how.from, error)) ||
        (self->until && !workload_moment_parse(jobs, self->until, &how.until, error)))
        return NULL;
    how.seed = self->run.seed;
    if (stock->warm_start != SIM_NEVER)
        how.warm_start = stock->warm_start;
    return workload_shape(jobs, &how, error);
}

result *recipe_run(const recipe *self, const pantry *stock, const observer *watcher, GError **error)
{
    g_autoptr(cluster) site = recipe_cluster(self, stock, error);
    g_autoptr(workload) jobs = site ? recipe_workload(self, stock, error) : NULL;
    const run_options options = recipe_options(self, stock);
    return jobs ? simulate(site, jobs, &options, watcher, error) : NULL;
}
