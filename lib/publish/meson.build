core_sources += files('broker.cpp', 'mqtt_client.cpp', 'mqtt_connection.cpp', 'outbox.cpp',
  'password.cpp', 'topic.cpp')
core_needs += dependency('libmosquitto')
