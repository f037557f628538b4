learn_sources += files(
  'algebra.cpp', 'calibrate.cpp', 'degrade.cpp', 'evaluate.cpp', 'face_space.cpp', 'faces.cpp',
  'feature_table.cpp', 'fit_bsif.cpp', 'fit_calibration.cpp', 'fit_focus.cpp', 'fit_predictor.cpp',
  'fit_reducer.cpp', 'fit_shape.cpp', 'folds.cpp', 'gallery.cpp', 'kernel_solvers.cpp',
  'labels.cpp', 'metrics.cpp', 'path_finder.cpp', 'plain_kernels.cpp', 'recipe.cpp', 'refit.cpp',
  'saved_text.cpp', 'train.cpp')
learn_needs += [
  dependency('eigen3', include_type: 'system'),
  dependency('tomlplusplus'),
  cpp.find_library('svm', has_headers: 'libsvm/svm.h')]
