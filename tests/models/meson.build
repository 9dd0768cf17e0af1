suite_sources = files(
  'test_staged_file.c',
)
