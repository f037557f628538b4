learn_command_needs = [tools_dep]
learn_command_dep = declare_dependency(
  dependencies: learn_command_needs,
  link_with: static_library('learn-command',
    'eval_command.cpp', 'gallery_commands.cpp', 'options.cpp', 'photos.cpp', 'plots.cpp',
    'summary.cpp', 'train_command.cpp',
    'papers/blur_tables.cpp', 'papers/child_tables.cpp', 'papers/eigenface_tables.cpp',
    'papers/fgnet_tables.cpp', 'papers/papers.cpp', 'papers/rebuild.cpp', 'papers/speed_tables.cpp',
    dependencies: learn_command_needs))
