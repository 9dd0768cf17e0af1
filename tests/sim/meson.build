suite_sources = files(
  'test_fair_share.c',
  'test_recipe.c',
  'test_slurm_properties.c',
)
