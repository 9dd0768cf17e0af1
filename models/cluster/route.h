/* A routing rule, which stands in for a site's submit filter: it sends a job that names no partition to one. The first
 * rule whose conditions all hold is followed. */
#pragma once

#include "models/cluster/workload.h"

enum {
    MAX_ROUTES = 64,
};

/* Both ends count. */
typedef struct bounds {
    int64_t least;
    int64_t most;
} bounds;

typedef enum route_wish {
    WISH_EITHER,
    WISH_YES,
    WISH_NO,
} route_wish;

typedef enum route_placement {
    PLACE_ANYWHERE,
    PLACE_ONE_NODE,
    PLACE_WHOLE_NODES,
} route_placement;

typedef struct route {
    char *name;
    uint64_t salt; /* from the name, so that a rule draws the same lots whatever other rules there are */
    /* Conditions. A list is NULL when not set; its items may hold the wildcards * and ?. */
    bounds cpus;
    bounds time_limit;  /* a job with no limit is judged by its run time */
    bounds mem_per_cpu; /* MiB; 0 for a job that asks for none */
    GStrv swf_queues;
    GStrv swf_partitions;
    GStrv parallel_environments;
    GStrv named_partitions; /* if set, the rule is for jobs that name one of these, and moves them */
    route_wish from_swf;
    route_wish asks_for_gpus;
    double share; /* of the jobs that meet the other conditions */
    /* What the job is given. */
    int32_t partition;
    int32_t qos;          /* -1 for none; a job's own choice stands */
    int64_t cpus_per_gpu; /* a job that asks for no GPU gets one for every so many CPUs; 0 for none */
    route_placement placement;
} route;

/* Matches every job and has no partition yet. */
route *route_new(const char *name);
void route_free(route *self); /* accepts NULL */

/* The conditions come in two parts, since many jobs share a request. */
bool route_suits_request(const route *self, const request *asked, const names *words);
/* `draw` is the job's number from route_draw. */
static inline bool route_suits_job(const route *self, int64_t time_limit, double draw)
{
    return time_limit >= self->time_limit.least && time_limit <= self->time_limit.most && draw < self->share;
}

/* In [0, 1). A hash and not a stream, so a job goes the same way whatever other jobs there are. */
double route_draw(const route *self, uint64_t seed, const job *row);

/* Gives the request the rule's GPUs and placement. */
void route_reshape(const route *self, request *asked);

/* The CPUs that a request names, before any default or maximum adds to them. */
int64_t request_cpus(const request *asked);
