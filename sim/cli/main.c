#include "sim/cli/cli.h"

#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name;
    const char *summary;
    bool (*run)(int argc, char **argv, GError **error);
} commands[] = {
#define COMMAND(name, summary) {#name, summary, command_##name},
#include "sim/cli/commands.def"
#undef COMMAND
    {0},
};

static void print_help(FILE *out)
{
    fputs("qwhatif simulates a batch cluster as Slurm would schedule it.\n\n"
          "Usage: qwhatif COMMAND [OPTION...]\n\nCommands:\n",
          out);
    for (const struct command *each = commands; each->name; each++)
        fprintf(out, "  %-10s %s\n", each->name, each->summary);
    fputs("\nExamples:\n"
          "  qwhatif run -o demo.h5\n"
          "  qwhatif run --cluster campus --trace log.swf.gz -o run.h5\n\n"
          "'qwhatif COMMAND --help' lists a command's options; --version prints the version.\n",
          out);
}

static bool dispatch(int argc, char **argv, GError **error)
{
    const char *word = argv[0];
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, word)) {
        print_help(stdout);
        return true;
    }
    if (strcmp(word, "--version") == 0) {
        puts("qwhatif " QWHATIF_VERSION);
        return true;
    }
    for (const struct command *each = commands; each->name; each++)
        if (strcmp(word, each->name) == 0)
            return each->run(argc, argv, error);
    return fail_usage(error, "'%s' is not a command; see 'qwhatif --help'", word);
}

int main(int argc, char **argv)
{
    cli_begin();
    if (argc < 2) {
        print_help(stderr);
        return EXIT_BAD_USAGE;
    }
    g_autoptr(GError) error = NULL;
    const bool done = dispatch(argc - 1, argv + 1, &error);
    return cli_finish(done, error);
}
