reference_sources = files(
  'naive_textbook.c',
  'slow_fair_share.c',
)
