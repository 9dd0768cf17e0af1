policy_sources = files(
  'order.c',
  'plugin/job_lists.c',
  'plugin/module.c',
  'plugin/plugin.c',
  'simulate.c',
  'textbook/conservative.c',
  'textbook/easy.c',
  'textbook/job_queue.c',
  'textbook/lanes.c',
  'textbook/profile.c',
  'textbook/shape_index.c',
  'textbook/textbook.c',
  'textbook/turns.c',
)

policy_uses = [engine, gmodule]
policy = declare_dependency(
  link_with: static_library('policy', policy_sources, include_directories: root, dependencies: policy_uses,
    c_args: strict, gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: policy_uses,
)
