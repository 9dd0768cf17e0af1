priority_sources = files(
  'classic_share.c',
  'fair_share.c',
  'fair_tree.c',
  'multifactor.c',
  'share_levels.c',
  'usage.c',
)

priority_uses = [models]
priority = declare_dependency(
  link_with: static_library('priority', priority_sources, include_directories: root, dependencies: priority_uses,
    c_args: strict, gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: priority_uses,
)
