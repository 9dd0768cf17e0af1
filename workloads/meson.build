workloads_sources = files(
)

workloads_uses = [models, gsl, jansson]
workloads = declare_dependency(
  link_with: static_library('workloads', workloads_sources, include_directories: root, dependencies: workloads_uses,
    c_args: strict, gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: workloads_uses,
)
