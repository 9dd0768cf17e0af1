priority_sources = files(
)

priority_uses = [models]
priority = declare_dependency(
  link_with: static_library('priority', priority_sources, include_directories: root, dependencies: priority_uses,
    c_args: strict, gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: priority_uses,
)
