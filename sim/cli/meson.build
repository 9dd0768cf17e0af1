cli_sources = files(
  'cli.c',
  'collect.c',
  'collection.c',
  'main.c',
  'progress.c',
  'recipe_flags.c',
  'values.c',
  'check.c',
  'generate.c',
  'run.c',
  'warnings.c',
)
