# It reads options with the program's own code, so that the two cannot drift apart.
libqwhatif = shared_library('qwhatif',
  files('columns.c', 'library.c', '../cli/recipe_flags.c'),
  dependencies: experiment, c_args: strict, gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,--exclude-libs,ALL', without_lto],
  version: meson.project_version(), soversion: '0', install: true)

public_header = include_directories('../include')
install_headers('../include/qwhatif.h')
import('pkgconfig').generate(name: 'qwhatif', description: 'Simulator of Slurm clusters',
  libraries: ['-L${libdir}', '-lqwhatif'])
