learn_command_needs = [tools_dep]
learn_command_dep = declare_dependency(
  dependencies: learn_command_needs,
  link_with: static_library('learn-command', 'options.cpp', dependencies: learn_command_needs))
