suite_sources = files(
  'test_fair_share.c',
)
