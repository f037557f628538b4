# What the network trainer shares.
learn_sources += files('calibrate.cpp', 'degrade.cpp')
# From label files and photos to faces, dealt into folds.
learn_sources += files('data/faces.cpp', 'data/folds.cpp', 'data/labels.cpp',
  'data/path_finder.cpp', 'data/saved_text.cpp')
# Solvers that know nothing of faces.
learn_sources += files('maths/algebra.cpp', 'maths/kernel_solvers.cpp', 'maths/plain_kernels.cpp',
  'maths/sampling.cpp')
# From faces to a model: `train` fits a recipe part by part, and `refit` adapts a network.
learn_sources += files('fit/feature_table.cpp', 'fit/fit_bsif.cpp', 'fit/fit_calibration.cpp',
  'fit/fit_focus.cpp', 'fit/fit_predictor.cpp', 'fit/fit_reducer.cpp', 'fit/fit_shape.cpp',
  'fit/recipe.cpp', 'fit/refit.cpp', 'fit/train.cpp')
# From a model and other faces to its errors.
learn_sources += files('measure/evaluate.cpp', 'measure/metrics.cpp')
# Recognition.
learn_sources += files('gallery/face_space.cpp', 'gallery/gallery.cpp')

learn_needs += [
  dependency('eigen3', include_type: 'system'),
  dependency('icu-uc'),
  dependency('tomlplusplus'),
  cpp.find_library('svm', has_headers: 'libsvm/svm.h')]
