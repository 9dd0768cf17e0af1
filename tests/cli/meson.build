suite_sources = files(
  'test_init.c',
  'test_report.c',
  'test_run.c',
)
