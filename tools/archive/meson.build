archive_command_needs = [tools_dep]
archive_command_dep = declare_dependency(
  dependencies: archive_command_needs,
  link_with: static_library('archive-command', 'options.cpp', dependencies: archive_command_needs))
