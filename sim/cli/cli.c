#include "sim/cli/cli.h"

GStrv cli_parse(int argc, char **argv, const command_help *help, const GOptionEntry *const *tables, GError **error)
{
    g_autofree char *name = g_strconcat("qwhatif ", argv[0], NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", help->examples, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(help->operands);
    g_auto(GStrv) operands = NULL;
    const GOptionEntry rest[] = {{G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, NULL}, {0}};

    g_set_prgname(name);
    g_option_context_set_summary(context, help->summary);
    g_option_context_set_description(context, examples);
    for (; *tables; tables++)
        g_option_context_add_main_entries(context, *tables, NULL);
    g_option_context_add_main_entries(context, rest, NULL);

    g_autoptr(GError) misuse = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &misuse)) {
        fail_usage(error, "%s; see '%s --help'", misuse->message, name);
        return NULL;
    }
    const int32_t count = operands ? (int32_t)g_strv_length(operands) : 0;
    if (count < help->min_operands) {
        fail_usage(error, "an argument is missing: %s %s", name, help->operands);
        return NULL;
    }
    if (count > help->max_operands) {
        fail_usage(error, "unexpected argument '%s'; see '%s --help'", operands[help->max_operands], name);
        return NULL;
    }
    return operands ? g_steal_pointer(&operands) : g_new0(char *, 1);
}
