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
