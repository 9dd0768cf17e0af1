engine_sources = files(
  'admission.c',
  'constraint.c',
  'request_shape.c',
  'resolver.c',
  'roster.c',
  'submission.c',
  'allocation.c',
  'node_choice.c',
  'placement.c',
  'vacancy.c',
  'dependencies.c',
  'gates.c',
  'ledger.c',
  'ledger_checks.c',
  'ledger_rules.c',
)

engine_uses = [priority, gsl]
engine = declare_dependency(
  link_with: static_library('engine', engine_sources, include_directories: root, dependencies: engine_uses,
    c_args: strict, gnu_symbol_visibility: 'hidden'),
  include_directories: root,
  dependencies: engine_uses,
)
