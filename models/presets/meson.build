preset_files = custom_target(
  input: files(
    'campus/slurm.conf',
    'campus/accounts.cfg',
  ),
  output: 'preset_files.c',
  command: [embed, 'preset_files', meson.current_source_dir(), '@OUTPUT@', '@INPUT@'],
)
