install_subdir('.', install_dir: model_dir, strip_directory: true, exclude_files: ['meson.build'])

# The build tree mirrors the installed layout, so that one rule finds the models in both.
built_data = meson.project_build_root() / 'share/agelens'
run_command('mkdir', '-p', built_data, check: true)
run_command('ln', '-sfn', meson.current_source_dir(), built_data / 'models', check: true)
