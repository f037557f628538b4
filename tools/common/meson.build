tools_needs = [learn_dep, cli11, dependency('glib-2.0')]
tools_dep = declare_dependency(
  include_directories: '..',
  dependencies: tools_needs,
  link_with: static_library('tools-common', 'progress.cpp', 'table.cpp',
    include_directories: '..',
    dependencies: tools_needs))
