mosquitto = find_program('mosquitto', dirs: ['/usr/sbin'], required: get_option('tests'))
rtsp_server = dependency('gstreamer-rtsp-server-1.0', required: get_option('tests'))
if not mosquitto.found() or not rtsp_server.found()
  # The tests that need them are then left out.
  rig_dep = disabler()
  simulated_camera = disabler()
  subdir_done()
endif

simulated_camera = executable('simulated-camera', 'simulated_camera.cpp',
  dependencies: [rtsp_server, dependency('gstreamer-app-1.0'), dependency('gio-2.0'), threads],
  kwargs: test_options)

# Real servers on loopback, for the tests and the trials.
rig_needs = [support_dep, learn_dep, dependency('cpp-httplib')]
rig_dep = declare_dependency(
  dependencies: rig_needs,
  link_with: static_library('rig',
    'cameras.cpp', 'process.cpp', 'server.cpp', 'subscriber.cpp', 'watcher.cpp',
    cpp_args: ['-DMOSQUITTO_PROGRAM="@0@"'.format(mosquitto.full_path()),
               '-DCAMERA_PROGRAM="@0@"'.format(simulated_camera.full_path())],
    dependencies: rig_needs,
    kwargs: test_options))
