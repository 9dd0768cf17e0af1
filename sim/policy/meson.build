policy_sources = files(
)

policy_uses = [engine, gmodule]
policy = declare_dependency(
  link_with: static_library('policy', policy_sources, include_directories: root, dependencies: policy_uses,
    c_args: strict, gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: policy_uses,
)
