manual_folder = get_option('datadir') / 'qwhatif'
install_subdir(meson.project_source_root() / 'docs', strip_directory: true, install_dir: manual_folder,
  exclude_files: 'examples/meson.build')

man_page = custom_target(output: 'qwhatif.1',
  command: [find_program('man_page.py'), qwhatif, get_option('prefix') / manual_folder, '@OUTPUT@'],
  install: true, install_dir: get_option('mandir') / 'man1')

install_data('completion.bash', rename: 'qwhatif', install_dir: get_option('datadir') / 'bash-completion/completions')

alias_target('installed', programs, libqwhatif, man_page)
