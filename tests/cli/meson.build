suite_sources = files(
  'test_init.c',
  'test_run.c',
)
