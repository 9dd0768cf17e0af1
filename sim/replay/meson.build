replay_sources = files(
  'full_report.c',
  'narration.c',
  'sentences.c',
)

replay_uses = [policy, analysis]
replay = declare_dependency(
  link_with: static_library('replay', replay_sources, include_directories: root, dependencies: replay_uses,
    c_args: strict, gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: replay_uses,
)
