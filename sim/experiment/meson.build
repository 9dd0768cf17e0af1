experiment_sources = files(
  'recipe.c',
)

experiment_uses = [replay, policy, workloads, analysis, threads]
experiment = declare_dependency(
  link_with: static_library('experiment', experiment_sources, include_directories: root, dependencies: experiment_uses,
    c_args: strict, gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: experiment_uses,
)
