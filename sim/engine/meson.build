engine_sources = files(
)

engine_uses = [priority, gsl]
engine = declare_dependency(
  link_with: static_library('engine', engine_sources, include_directories: root, dependencies: engine_uses,
    c_args: strict, gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: engine_uses,
)
