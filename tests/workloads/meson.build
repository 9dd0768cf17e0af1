suite_sources = files(
  'test_generators.c',
)
