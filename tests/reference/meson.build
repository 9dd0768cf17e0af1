reference_sources = files(
  'slow_fair_share.c',
)
