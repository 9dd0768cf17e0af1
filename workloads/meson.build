workloads_sources = files(
  'cells.c',
  'job_list.c',
  'reading.c',
  'sbatch_options.c',
  'sbatch_values.c',
  'swf.c',
  'swf_requests.c',
  'trace.c',
  'generate.c',
  'generators/cycle.c',
  'generators/draw.c',
  'generators/habit.c',
  'generators/lublin.c',
  'generators/mixed.c',
  'generators/resample.c',
  'generators/segments.c',
  'generators/submitters.c',
)

workloads_uses = [models, gsl, jansson]
workloads = declare_dependency(
  link_with: static_library('workloads', workloads_sources, include_directories: root, dependencies: workloads_uses,
    c_args: strict, gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: workloads_uses,
)
