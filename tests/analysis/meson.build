suite_sources = files(
  'test_charts.c',
  'test_core_map.c',
)
