suite_sources = files(
  'test_generators.c',
  'job_list.c',
  'real_traces.c',
  'sacct.c',
  'shaping.c',
  'sites.c',
  'swf.c',
)
