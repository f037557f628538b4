install_data('file.sh', 'rtsp.sh', 'watch.toml', 'webcam.sh',
  'embed/luma.c', 'embed/luma.py', 'embed/meta.c', 'embed/meta.py',
  preserve_path: true,
  install_dir: get_option('datadir') / 'agelens/pipelines')

# systemd looks in lib/, whatever the libraries' folder is called.
configure_file(input: 'agelens-watch.service.in', output: 'agelens-watch.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/system')
install_data('agelens.sysusers', rename: 'agelens.conf', install_dir: 'lib/sysusers.d')
