analysis_sources = files(
  'causes.c',
  'charts/chart.c',
  'charts/heat_map.c',
  'charts/plot.c',
  'charts/rows.c',
  'charts/scale.c',
  'charts/svg.c',
  'core_map.c',
  'csv.c',
  'json.c',
  'text_table.c',
)

analysis_uses = [models, gsl, hdf5, jansson]
analysis = declare_dependency(
  link_with: static_library('analysis', analysis_sources, include_directories: root, dependencies: analysis_uses,
    c_args: strict, gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: analysis_uses,
)
