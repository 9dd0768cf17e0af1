analysis_sources = files(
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
