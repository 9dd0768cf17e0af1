suite_sources = files(
  'test_replay.c',
  'test_collect.c',
  'test_init.c',
  'test_report.c',
  'test_teaching.c',
  'test_run.c',
  'test_convert.c',
)
