mosquitto = find_program('mosquitto', dirs: ['/usr/sbin'], required: get_option('tests'))
rtsp_server = dependency('gstreamer-rtsp-server-1.0', required: get_option('tests'))
if not mosquitto.found() or not rtsp_server.found()
  subdir_done()
endif

simulated_camera = executable('simulated-camera', 'rig/simulated_camera.cpp',
  dependencies: [rtsp_server, dependency('gstreamer-app-1.0'), dependency('gio-2.0'), threads],
  kwargs: test_options)

# Real servers on loopback, for the tests and the trials.
rig_needs = [support_dep, dependency('cpp-httplib')]
rig_dep = declare_dependency(
  dependencies: rig_needs,
  link_with: static_library('rig',
    'rig/cameras.cpp', 'rig/process.cpp', 'rig/server.cpp', 'rig/subscriber.cpp', 'rig/watcher.cpp',
    cpp_args: ['-DMOSQUITTO_PROGRAM="@0@"'.format(mosquitto.full_path()),
               '-DCAMERA_PROGRAM="@0@"'.format(simulated_camera.full_path())],
    dependencies: rig_needs,
    kwargs: test_options))

test('mqtt', executable('mqtt-test', 'mqtt_test.cpp', dependencies: rig_dep, kwargs: test_options),
  env: build_env,
  timeout: 300)

trial = executable('watch-trial', 'trials/churn.cpp', 'trials/load.cpp', 'trials/main.cpp', 'trials/soak.cpp',
  dependencies: [rig_dep, dependency('glib-2.0')],
  kwargs: test_options)

# These mostly wait for video, so the groups run side by side.
watch_test = executable('watch-test', 'config_test.cpp', 'examples_test.cpp', 'report_test.cpp', 'watch_test.cpp',
  dependencies: [rig_dep, watch_command_dep],
  kwargs: test_options)
foreach name, filter : {'watch': 'Watch.*', 'watch-crowd': 'Crowd.*', 'watch-parts': '-Watch.*:Crowd.*'}
  test(name, watch_test,
    args: '--gtest_filter=' + filter,
    is_parallel: name != 'watch-crowd',
    env: build_env,
    depends: [agelens, plugin, simulated_camera, trial],
    timeout: 600)
endforeach
