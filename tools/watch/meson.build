watch_command_needs = [tools_dep]
watch_command_dep = declare_dependency(
  dependencies: watch_command_needs,
  link_with: static_library('watch-command', 'options.cpp', dependencies: watch_command_needs))
