suite_sources = files(
  'test_admission.c',
  'test_presets.c',
  'test_routing.c',
  'test_fair_share.c',
  'test_recipe.c',
  'test_slurm_properties.c',
)
