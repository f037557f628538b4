subdir('common')
subdir('video')
subdir('archive')
subdir('learn')
subdir('watch')

agelens = executable('agelens', 'agelens/main.cpp',
  dependencies: [archive_command_dep, learn_command_dep, watch_command_dep],
  install: true)

subdir('bench')
subdir('trainer')
