core_sources += files(
  'calibration.cpp', 'describer.cpp', 'face_view.cpp', 'kernel_machine.cpp', 'packed.cpp',
  'panel.cpp', 'predictor.cpp', 'recipe_model.cpp', 'reducer.cpp', 'region.cpp', 'settings.cpp',
  'shape_model.cpp', 'stored.cpp',
  'features/appearance.cpp', 'features/bsif.cpp', 'features/filter_bank.cpp',
  'features/gabor.cpp', 'features/histograms.cpp', 'features/lbp.cpp')
