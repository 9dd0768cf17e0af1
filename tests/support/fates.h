/* Tables of job lists on a small site, with when each job starts and what it waits for. */
#pragma once

#include "models/cluster/result.h"
#include "tests/support/support.h"

/* The site has nodes n1 to n4 of 8 CPUs, 8G and 2 GPUs (v100 on n1 and n2, a100 on the others), in partition p.
 * Account lab holds user ann and account team, which holds bob and cat; account other holds dan. */
typedef struct fate_case {
    const char *fates; /* for each job, its reasons and first start: "0 Dependency>60 DependencyNeverSatisfied" */
    const char *jobs;
    const char *settings; /* lines for --set */
    const char *qos;      /* the text of qos.txt */
    const char *lab;      /* each ":Key=Value", for that line of accounts.cfg */
    const char *team;
    const char *bob;
    const char *usage; /* the text of usage.txt */
} fate_case;

result *run_fate_case(const fate_case *given);

/* A refused job reads "refused:REASON"; one that was cancelled or timed out ends in "!". */
void expect_fates_of(const fate_case *cases, size_t count);
#define expect_fates(cases) expect_fates_of(cases, G_N_ELEMENTS(cases))
