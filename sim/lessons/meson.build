lessons_folder = meson.project_source_root() / 'docs/lessons'
lesson_sites = files(
  lessons_folder / 'fair-tree/accounts.cfg',
  lessons_folder / 'fair-tree/slurm.conf',
  lessons_folder / 'partitions.conf',
  lessons_folder / 'scavenger.conf',
)
lessons_sources = files(
  'exercise.c',
  'lessons.c',
)
lessons_sources += custom_target(input: lesson_sites, output: 'lesson_sites.c',
  command: [embed, 'lesson_sites', lessons_folder, '@OUTPUT@', '@INPUT@'])

lessons = declare_dependency(
  link_with: static_library('lessons', lessons_sources, dependencies: experiment, c_args: strict),
  dependencies: experiment,
)
