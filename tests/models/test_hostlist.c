#include "models/base/hostlist.h"
#include "tests/support/support.h"

static char *joined(GPtrArray *hosts)
{
    g_ptr_array_add(hosts, NULL);
    char *text = g_strjoinv(" ", (char **)hosts->pdata);
    g_ptr_array_set_size(hosts, (int)hosts->len - 1);
    return text;
}

Test(hostlist, names_come_in_the_order_written_and_fold_back)
{
    static const char *const cases[][3] = {
        {"bw[01-03,07],x", "bw01 bw02 bw03 bw07 x", "bw[01-03,07],x"},
        {"r[1-2]n[0-1]", "r1n0 r1n1 r2n0 r2n1", "r1n[0-1],r2n[0-1]"},
        {"n[8-11]", "n8 n9 n10 n11", "n[8-11]"},
        {"b0[9-10]", "b09 b010", "b[09,010]"},
        {"a[1]-ib b2,,a1", "a1-ib b2 a1", "a1-ib,b2,a1"},
        {"[1-2]", "1 2", "[1-2]"},
        {"", "", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) hosts = hostlist_expand(cases[i][0], NULL);
        g_autofree char *names = joined(hosts);
        g_autoptr(GString) folded = g_string_new(NULL);
        hostlist_append(folded, (const char *const *)hosts->pdata, hosts->len);
        cr_expect_str_eq(names, cases[i][1]);
        cr_expect_str_eq(folded->str, cases[i][2]);
    }
}

Test(hostlist, a_bad_or_vast_list_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {"n[3-1]", "bad range"},
        {"n[1-3", "bad range"},
        {"n[]", "bad range"},
        {"n[1,[2]]", "bad range"},
        {"n[a-c]", "bad range"},
        {"n[1-99999999999999999999]", "bad range"},
        {"n1-3]", "no '['"},
        {"n[0-1000000]", "more than 1000000"},
        {"a[1-999999]b[1-999999]c[1-999999]d[1-999999]", "more than 1000000"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(hostlist_expand(cases[i][0], &error), "%s", cases[i][0]);
        expect_contains(error->message, cases[i][1]);
    }
    g_autofree char *long_name = g_strnfill(HOSTLIST_MAX_NAME_LENGTH + 1, 'n');
    cr_expect_null(hostlist_expand(long_name, NULL));
}

Test(hostlist, any_names_survive_folding)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
        for (int number = g_rand_int_range(random, 0, 105), left = 12; left--; number += g_rand_int_range(random, 0, 3))
            g_ptr_array_add(hosts, g_strdup_printf("%s%0*d", g_rand_int_range(random, 0, 6) ? "n" : "r2n",
                                                   g_rand_int_range(random, 1, 4), number));
        g_autoptr(GString) folded = g_string_new(NULL);
        hostlist_append(folded, (const char *const *)hosts->pdata, hosts->len);
        g_autoptr(GPtrArray) again = hostlist_expand(folded->str, NULL);
        g_autofree char *before = joined(hosts);
        g_autofree char *after = joined(again);
        cr_assert_str_eq(after, before, "%s", folded->str);
    }
}

Test(hostlist, digits_compare_as_numbers)
{
    static const char *const ordered[] = {"big", "big1", "bw2", "bw010", "bw10", "bw10a", "r2n9", "r2n10", "r10n0"};
    for (size_t i = 0; i < G_N_ELEMENTS(ordered); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(ordered); j++) {
            const int order = hostlist_compare_names(ordered[i], ordered[j]);
            cr_expect_eq((order > 0) - (order < 0), (i > j) - (i < j), "%s against %s", ordered[i], ordered[j]);
        }
    }
}
