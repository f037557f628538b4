mosquitto = find_program('mosquitto', dirs: ['/usr/sbin'], required: get_option('tests'))
if not mosquitto.found()
  subdir_done()
endif

# Real servers on loopback, for the tests and the soak.
rig_dep = declare_dependency(
  dependencies: support_dep,
  link_with: static_library('rig', 'rig/process.cpp', 'rig/server.cpp', 'rig/subscriber.cpp',
    cpp_args: '-DMOSQUITTO_PROGRAM="@0@"'.format(mosquitto.full_path()),
    dependencies: support_dep,
    kwargs: test_options))

test('mqtt', executable('mqtt-test', 'mqtt_test.cpp', dependencies: rig_dep, kwargs: test_options),
  env: build_env,
  timeout: 300)
