embed = find_program('base/embed.py')
subdir('presets')

models_sources = files(
  'base/bitset.c',
  'base/caseless.c',
  'base/error.c',
  'base/hostlist.c',
  'base/names.c',
  'base/notes.c',
  'base/staged_file.c',
  'base/units.c',
  'cluster/accounts.c',
  'cluster/billing.c',
  'cluster/cluster.c',
  'cluster/job_state.c',
  'cluster/limits.c',
  'cluster/reason.c',
  'cluster/result.c',
  'cluster/route.c',
  'cluster/workload.c',
  'conf/route_line.c',
  'presets/presets.c',
  'base/line_reader.c',
)

models_uses = [glib, zlib, libm]
models = declare_dependency(
  link_with: static_library('models', models_sources, preset_files,
    include_directories: root, dependencies: models_uses,
    c_args: strict, gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: models_uses,
)
