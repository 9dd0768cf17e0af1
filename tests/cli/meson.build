suite_sources = files(
  'test_run.c',
)
