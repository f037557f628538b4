# `core` is what the plugin links. `learn` adds training, measuring and image codecs, which take
# 80 ms to load. Each folder adds its sources and dependencies to one or both.
core_sources = []
core_needs = [opencv['core'], opencv['imgproc'], fmt, json, threads]
learn_sources = []
learn_needs = []

foreach folder : ['align', 'analyse', 'base', 'detect', 'draw', 'estimate', 'focus', 'image', 'learn',
                  'model', 'nn', 'photo', 'publish', 'recipe', 'record', 'smooth', 'text', 'track',
                  'zones']
  subdir(folder)
endforeach

# The rest of a sanitized build is not optimised, which compiles faster.
lib_options = sanitizer == 'none' ? [] : ['optimization=1']

core_dep = declare_dependency(
  include_directories: '.',
  dependencies: core_needs,
  link_with: static_library('core', core_sources, dependencies: core_needs,
    override_options: lib_options))

learn_needs += core_dep
learn_dep = declare_dependency(
  dependencies: learn_needs,
  link_with: static_library('learn', learn_sources, dependencies: learn_needs,
    override_options: lib_options))
