configure_file(
  input: 'report_page.hpp.in',
  output: 'report_page.hpp',
  configuration: {'PAGE': import('fs').read('report.html')})

archive_command_needs = [tools_dep, elements_dep]
archive_command_dep = declare_dependency(
  dependencies: archive_command_needs,
  link_with: static_library('archive-command',
    'annotate.cpp', 'container.cpp', 'encoder.cpp',
    'estimate.cpp', 'folders.cpp', 'job.cpp', 'journal.cpp',
    'mask_plan.cpp', 'merge.cpp', 'options.cpp', 'output.cpp', 'pipeline.cpp', 'playback.cpp',
    'recording.cpp', 'report.cpp', 'results.cpp', 'review.cpp', 'run_plan.cpp', 'thumbnails.cpp',
    # These only steer; the time goes into the libraries that they call.
    override_options: ['optimization=1'],
    dependencies: archive_command_needs))
