#include "learn/maths/kernel_solvers.hpp"

#include <libsvm/svm.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "base/error.hpp"
#include "learn/maths/algebra.hpp"
#include "learn/maths/sampling.hpp"

namespace agelens {
namespace {

constexpr int kRowsAtOnce = 2048;

/// Trains on the rows that `used` names. `nodes` holds a row of size + 2 for each of `size` rows.
Solution run_libsvm(svm_node* nodes, int size, const std::vector<int>& used,
                    std::span<const float> targets, svm_parameter parameters) {
  [[maybe_unused]] static const bool quiet =
      (svm_set_print_string_function([](const char*) {}), true);
  std::vector<svm_node*> x;
  std::vector<double> y;
  for (const int row : used) {
    x.push_back(nodes + static_cast<ptrdiff_t>(row) * (size + 2));
    y.push_back(targets[row]);
  }
  const svm_problem problem{static_cast<int>(used.size()), y.data(), x.data()};
  parameters.kernel_type = PRECOMPUTED;
  parameters.cache_size = 200;
  parameters.shrinking = 1;
  if (const char* cause = svm_check_parameter(&problem, &parameters)) {
    throw Error(std::string("LIBSVM refuses the problem: ") + cause);
  }
  svm_model* model = svm_train(&problem, &parameters);
  // A classifier's values are positive for the first of its labels.
  const double sign = model->label == nullptr ? 1 : model->label[0];
  Solution solution{Matrix::zeros(1, size), {static_cast<float>(-sign * model->rho[0])}};
  for (int i = 0; i < model->l; ++i) {
    solution.weights(used[model->sv_indices[i] - 1]) =
        static_cast<float>(sign * model->sv_coef[0][i]);
  }
  svm_free_and_destroy_model(&model);
  return solution;
}

KernelMachine machine_of(const Matrix& centres, const Kernel& kernel, const Solution& solution) {
  return {centres, std::vector(solution.biases.size(), kernel), solution.weights, solution.biases};
}

}  // namespace

Matrix as_stored(const Matrix& inputs) {
  return Packed::of(inputs).unpacked();
}

Matrix kernel_matrix(const Kernel& kernel, const Matrix& a, const Matrix& b) {
  Matrix values = dot_products(a, b);
  const std::vector<float> squares = squared_lengths(b);
  for (int y = 0; y < a.rows; ++y) {
    kernel.apply({values[y], squares.size()}, dot(a[y], a[y], a.cols), squares.data());
  }
  return values;
}

void Solution::append(const Solution& more) {
  weights.push_back(more.weights);
  biases.insert(biases.end(), more.biases.begin(), more.biases.end());
}

Solution solve_ridge(const Matrix& kernels, const Matrix& targets, float cost) {
  const Matrix means = column_means(targets);
  Matrix centred = targets.clone();
  subtract_row(centred, means);
  return {solve(kernels, 1 / cost, centred).t(), {means.begin(), means.end()}};
}

SvmSolver::SvmSolver(const Matrix& kernels)
    : size_(kernels.rows),
      nodes_(std::make_unique_for_overwrite<svm_node[]>(size_ * (size_t{2} + size_))) {
  // LIBSVM wants a row's number from 1 first, and then reads its kernels by place, not by index.
  svm_node* node = nodes_.get();
  for (int y = 0; y < size_; ++y) {
    const float* row = kernels[y];
    *node++ = {0, y + 1.0};
    for (int x = 0; x < size_; ++x) *node++ = {x + 1, row[x]};
    *node++ = {-1, 0};
  }
}

SvmSolver::~SvmSolver() = default;

Solution SvmSolver::regress(std::span<const float> targets, float cost, float margin) const {
  return run_libsvm(nodes_.get(), size_, indices(size_), targets,
                    {.svm_type = EPSILON_SVR, .eps = 0.05 + margin / 10, .C = cost, .p = margin});
}

Solution SvmSolver::classify(std::span<const float> sides, float cost, float balance) const {
  std::vector<int> used;
  for (int i = 0; i < size_; ++i) {
    if (sides[i] != 0) used.push_back(i);
  }
  const auto all = static_cast<double>(used.size());
  const auto positive = static_cast<double>(std::ranges::count(sides, 1.0F));
  if (positive == 0 || positive == all) {
    return {Matrix::zeros(1, size_), {positive > 0 ? 1.0F : -1}};
  }
  std::array labels = {1, -1};
  std::array weights = {std::pow(all / 2 / positive, double{balance}),
                        std::pow(all / 2 / (all - positive), double{balance})};
  return run_libsvm(nodes_.get(), size_, used, sides,
                    {.svm_type = C_SVC,
                     .eps = 0.001,
                     .C = cost,
                     .nr_weight = 2,
                     .weight_label = labels.data(),
                     .weight = weights.data()});
}

KernelMachine fit_ridge(const Matrix& inputs, const Matrix& targets, const Kernel& kernel,
                        float cost, int most_centres) {
  if (inputs.rows <= most_centres) {
    const Matrix centres = as_stored(inputs);
    return machine_of(centres, kernel,
                      solve_ridge(kernel_matrix(kernel, centres, centres), targets, cost));
  }
  const Matrix centres = as_stored(rows_at(inputs, shuffled(inputs.rows, most_centres)));
  Matrix normal = kernel_matrix(kernel, centres, centres);
  // Centred columns keep the sums of squares within what floats can hold.
  const Matrix usual = column_means(normal);
  const Matrix means = column_means(targets);
  normal /= cost;
  Matrix right = Matrix::zeros(centres.rows, targets.cols);
  Matrix offset = Matrix::zeros(usual.size());  // From the centres' mean to all rows'.
  for (int first = 0; first < inputs.rows; first += kRowsAtOnce) {
    const cv::Range rows(first, std::min(first + kRowsAtOnce, inputs.rows));
    Matrix values = kernel_matrix(kernel, inputs.rowRange(rows), centres);
    Matrix wanted = targets.rowRange(rows).clone();
    subtract_row(values, usual);
    subtract_row(wanted, means);
    add_scatter(values, normal);
    add_moments(values, wanted, right);
    offset += column_means(values) * rows.size() / inputs.rows;
  }
  add_moments(offset, offset * -inputs.rows, normal);
  const Matrix weights = solve(normal, 0, right);
  const Matrix biases = means - product(usual + offset, weights);
  return machine_of(centres, kernel, {weights.t(), {biases.begin(), biases.end()}});
}

KernelMachine fit_svr(const Matrix& inputs, std::span<const float> targets, const Kernel& kernel,
                      float cost, float margin, int most_centres) {
  const auto regress = [&](const Matrix& rows, std::span<const float> wanted, float scale) {
    const SvmSolver solver(kernel_matrix(kernel, rows, rows));
    return solver.regress(wanted, cost * scale, margin);
  };
  const Matrix stored = as_stored(inputs);
  if (inputs.rows <= most_centres) return machine_of(stored, kernel, regress(stored, targets, 1));

  const std::vector<int> order = shuffled(inputs.rows);
  const Matrix centres = rows_at(stored, shuffled(inputs.rows, most_centres, 2));
  const size_t parts = (inputs.rows + most_centres - 1) / most_centres;
  Matrix at_centres = Matrix::zeros(centres.rows, 1);
  float bias = 0;
  for (size_t part = 0; part < parts; ++part) {
    const std::span chosen(order.begin() + order.size() * part / parts,
                           order.begin() + order.size() * (part + 1) / parts);
    const Matrix rows = rows_at(stored, chosen);
    // A part may fit more closely than the whole would, since the mean removes the noise.
    const Solution solution =
        regress(rows, items_at(targets, chosen), std::sqrt(static_cast<float>(parts)));
    at_centres += dot_products(kernel_matrix(kernel, centres, rows), solution.weights) / parts;
    bias += solution.biases[0] / static_cast<float>(parts);
  }
  const Matrix weights = solve(kernel_matrix(kernel, centres, centres), 1e-3F, at_centres);
  return machine_of(centres, kernel, {weights.t(), {bias}});
}

}  // namespace agelens
