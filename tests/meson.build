gtest = dependency('gtest', main: true, required: get_option('tests'))
gmock = dependency('gmock', required: get_option('tests'))
if not gtest.found() or not gmock.found()
  subdir_done()
endif

# Tests are built only when they are run, and with little optimisation, which compiles faster.
test_options = {'build_by_default': false, 'override_options': ['optimization=0']}
support_needs = [gtest, gmock, core_dep]
support_dep = declare_dependency(
  include_directories: '.',
  dependencies: support_needs,
  link_with: static_library('support',
    'support/footage.cpp', 'support/records.cpp', 'support/support.cpp',
    dependencies: support_needs,
    kwargs: test_options))

foreach folder : ['rig', 'core', 'record', 'watch', 'gst', 'api', 'archive', 'learn', 'fuzz', 'limits']
  subdir(folder)
endforeach
