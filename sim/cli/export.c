#include "analysis/export/export.h"
#include "analysis/result_file.h"
#include "models/base/staged_file.h"
#include "sim/cli/cli.h"

bool command_export(int argc, char **argv, GError **error)
{
    static const command_help help = {
        .operands = "RUN.h5",
        .summary = "Writes a result in the format of another tool.",
        .examples = "  qwhatif export run.h5 --format csv -o jobs.csv\n"
                    "  qwhatif export run.h5 --format swf | gzip > run.swf.gz\n",
        .min_operands = 1,
        .max_operands = 1,
    };
    g_autofree char *format = NULL;
    g_autofree char *output = NULL;
    const GOptionEntry options[] = {
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format, "csv (the default), sacct, swf or evalys", "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write here, not to standard output", "FILE"},
        {0},
    };
    g_auto(GStrv) operands = cli_parse(argc, argv, &help, (const GOptionEntry *[]){options, NULL}, error);
    exporter *write = operands ? exporter_named(format ? format : "csv", error) : NULL;
    g_autoptr(result) run = write ? result_file_read(operands[0], error) : NULL;
    g_autoptr(staged_file) out = run ? staged_file_open(output, error) : NULL;
    if (!out)
        return false;
    write(run, staged_file_stream(out));
    return staged_file_commit(out, error);
}
