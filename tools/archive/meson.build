# media/ decodes and encodes, mask/ decides what a copy hides, report/ turns results into pages, and
# files/ finds inputs and writes outputs whole. The commands that use them are at this level.
configure_file(
  input: 'report/report_page.hpp.in',
  output: 'report_page.hpp',
  configuration: {'PAGE': import('fs').read('report/report.html')})

archive_command_needs = [tools_dep, elements_dep]
archive_command_dep = declare_dependency(
  dependencies: archive_command_needs,
  link_with: static_library('archive-command',
    'files/folders.cpp', 'files/journal.cpp', 'files/output.cpp',
    'mask/mask_plan.cpp', 'mask/review.cpp',
    'media/container.cpp', 'media/encoder.cpp', 'media/mp4.cpp', 'media/pipeline.cpp',
    'media/playback.cpp', 'media/recording.cpp',
    'report/report.cpp', 'report/results.cpp', 'report/thumbnails.cpp',
    'annotate.cpp', 'estimate.cpp', 'job.cpp', 'merge.cpp', 'options.cpp', 'run_plan.cpp',
    # These only steer; the time goes into the libraries that they call.
    override_options: ['optimization=1'],
    dependencies: archive_command_needs))
