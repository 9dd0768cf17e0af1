cli_sources = files(
  'cli.c',
  'main.c',
  'progress.c',
  'recipe_flags.c',
  'values.c',
)
