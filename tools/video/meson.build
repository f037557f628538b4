# What the pipelines of `annotate` and `watch` share.
video_dep = declare_dependency(
  include_directories: '..',
  dependencies: elements_dep,
  link_with: static_library('video', 'decoding.cpp', 'pipeline.cpp',
    include_directories: '..',
    override_options: ['optimization=1'],
    dependencies: elements_dep))
