# config/ reads the file, camera/ keeps frames coming, report/ turns them into results.
watch_needs = [tools_dep, video_dep, dependency('gio-2.0'), dependency('glib-2.0', version: '>= 2.68'),
  dependency('tomlplusplus'), dependency('cpp-httplib')]
watch_command_dep = declare_dependency(
  dependencies: watch_needs,
  link_with: static_library('watch-command',
    'camera/camera.cpp', 'camera/feed.cpp', 'camera/loss.cpp', 'camera/pipeline.cpp',
    'camera/shedder.cpp',
    'config/camera_url.cpp', 'config/config.cpp', 'config/section.cpp',
    'report/alerter.cpp', 'report/event_file.cpp', 'report/hourly_counts.cpp',
    'report/messages.cpp', 'report/outputs.cpp', 'report/reporter.cpp',
    'check.cpp', 'engine.cpp', 'metrics.cpp', 'options.cpp', 'watch.cpp', 'zone_picture.cpp',
    # These only steer; the time goes into the libraries that they call.
    override_options: ['optimization=1'],
    dependencies: watch_needs))
