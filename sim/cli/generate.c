#include "models/base/staged_file.h"
#include "sim/cli/cli.h"
#include "sim/cli/recipe_flags.h"
#include "sim/cli/values.h"
#include "sim/cli/warnings.h"
#include "workloads/trace_writer.h"

static const command_help help = {
    .operands = "",
    .summary = "Writes a made-up workload as a job list or as SWF.",
    .examples = "  qwhatif generate --cluster campus --jobs 100000 --load 0.9 -o jobs.txt\n"
                "  qwhatif generate --model lublin --procs 256 --estimates tsafrir -o lublin.swf\n"
                "  qwhatif generate --model resample --trace log.swf.gz --load 0.95 -o grown.swf\n",
};

static workload *make_jobs(const recipe *wanted, GError **error)
{
    g_autoptr(pantry) stock = pantry_load(wanted, error);
    if (!stock)
        return NULL;
    /* A run holds demand still while --set changes the site. Here the changed site is the one to fit. */
    for (const char *const *line = wanted->changes; stock->site && line && *line; line++)
        site_source_add_override(stock->site, *line);
    recipe fitted = *wanted;
    fitted.changes = NULL;
    if (stock->trace)
        fitted.generator.model = MODEL_RESAMPLE;
    return recipe_workload(&fitted, stock, error);
}

static bool write_jobs(const recipe *wanted, const char *path, const char *format, GError **error)
{
    int as_swf = path && g_str_has_suffix(path, ".swf");
    if (!option_choice("format", format, (const char *[]){"jobs", "swf", NULL}, &as_swf, error))
        return false;
    g_autoptr(staged_file) out = staged_file_open(path, error);
    g_autoptr(workload) jobs = out ? make_jobs(wanted, error) : NULL;
    if (!jobs)
        return false;
    g_autoptr(notes) lost = notes_new();
    (as_swf ? swf_write : job_list_write)(jobs, staged_file_stream(out), lost);
    print_warnings(jobs->notes);
    print_warnings(lost);
    return staged_file_commit(out, error);
}

bool command_generate(int argc, char **argv, GError **error)
{
    g_autofree char *path = NULL;
    g_autofree char *format = NULL;
    const GOptionEntry own[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "Write there, not to standard output", "FILE"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format, "jobs or swf; by default swf if FILE ends in .swf", "FORMAT"},
        {0},
    };
    g_autoptr(recipe_flags) flags = recipe_flags_new(FLAGS_OF_RUN & ~FLAGS_POLICY);
    g_auto(GStrv) operands =
        cli_parse(argc, argv, &help, (const GOptionEntry *[]){own, recipe_flags_table(flags), NULL}, error);
    recipe wanted = recipe_default();
    return operands && recipe_flags_read(flags, &wanted, error) && write_jobs(&wanted, path, format, error);
}
