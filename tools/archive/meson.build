# files/ finds inputs and writes outputs whole, container/ reads the headers that GStreamer keeps to
# itself, media/ decodes and encodes, mask/ decides what a copy hides, and report/ turns results into
# pages. The commands that use them are at this level.
configure_file(
  input: 'report/report_page.hpp.in',
  output: 'report_page.hpp',
  configuration: {'PAGE': import('fs').read('report/report.html')})

archive_command_needs = [tools_dep, video_dep]
archive_command_dep = declare_dependency(
  dependencies: archive_command_needs,
  link_with: static_library('archive-command',
    'container/container.cpp', 'container/matroska.cpp', 'container/mp4.cpp',
    'container/mpeg.cpp', 'container/y4m.cpp',
    'files/folders.cpp', 'files/journal.cpp', 'files/output.cpp',
    'mask/mask_plan.cpp', 'mask/review.cpp',
    'media/encoder.cpp', 'media/playback.cpp', 'media/recording.cpp',
    'report/report.cpp', 'report/results.cpp', 'report/thumbnails.cpp',
    'annotate.cpp', 'estimate.cpp', 'job.cpp', 'merge.cpp', 'options.cpp', 'run_plan.cpp',
    # These only steer; the time goes into the libraries that they call.
    override_options: ['optimization=1'],
    dependencies: archive_command_needs))
