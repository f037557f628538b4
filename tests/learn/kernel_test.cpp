#include <gtest/gtest.h>
#include <libsvm/svm.h>

#include <opencv2/core.hpp>

#include "learn/fit/fit_bsif.hpp"
#include "learn/fit/fit_calibration.hpp"
#include "learn/maths/algebra.hpp"
#include "learn/maths/plain_kernels.hpp"
#include "recipe/features/bsif.hpp"
#include "recipe/features/lbp.hpp"
#include "recipe/predictor.hpp"

namespace agelens {
namespace {

Matrix normal_matrix(int rows, int columns, double deviation, int seed) {
  Matrix matrix(rows, columns);
  cv::RNG(seed).fill(matrix, cv::RNG::NORMAL, 0, deviation);
  return matrix;
}

/// Of any size and contrast, down to two grey levels, where ties abound.
cv::Mat any_picture(cv::RNG& random) {
  cv::Mat larger(random.uniform(26, 70), random.uniform(26, 70), CV_8U);
  random.fill(larger, cv::RNG::UNIFORM, random.uniform(0, 2) * 254, 256);
  return larger({1, 1, larger.cols - 2, larger.rows - 2});
}

double difference(const cv::Mat& a, const cv::Mat& b) {
  return cv::norm(a, b, cv::NORM_INF);
}

TEST(Kernels, LbpEqualsThePlainLoop) {
  cv::RNG random(1);
  for (int radius = 1; radius <= 16; ++radius) {
    const cv::Mat grey = any_picture(random);
    EXPECT_EQ(difference(lbp_codes(grey, radius), plain::lbp_codes(grey, radius)), 0) << radius;
  }
}

TEST(Kernels, LbpSetsTheBitsOfBrighterNeighbours) {
  cv::Mat grey(9, 9, CV_8U, 100);
  grey.colRange(0, 4) = 0;
  EXPECT_EQ(lbp_codes(grey, 1).at<uint8_t>(4, 4), 0b11000111);
}

TEST(Kernels, BsifEqualsFilter2D) {
  cv::RNG random(2);
  Parts parts;
  const Stored shipped = parts.get("bsif", "default");
  for (int side = 3; side <= 17; side += 2) {
    const Matrix filters = shipped.get(std::to_string(side), CV_32F);
    const cv::Mat grey = any_picture(random);
    EXPECT_EQ(difference(BsifFilters(filters).codes(grey), plain::bsif_codes(grey, filters)), 0)
        << side;
    for (int i = 0; i < filters.rows; ++i) EXPECT_EQ(cv::sum(filters.row(i))[0], 0);
  }
}

TEST(Kernels, GaborEqualsFilter2D) {
  cv::RNG random(3);
  for (const int side : {5, 11, 35}) {
    Matrix filters;
    for (int i = 0; i < 8; ++i) {
      filters.push_back(gabor_filter(side, side / 5.0F, side / 2.0F, 0.4F * i, 0.5F));
    }
    const cv::Mat grey = any_picture(random);
    const cv::Rect area(3, 2, grey.cols - 3, grey.rows - 5);
    const auto ours = FilterBank(filters).apply({grey, 20}, area);
    const auto theirs = plain::filter(grey, filters);
    for (int i = 0; i < 8; ++i) EXPECT_LT(difference(ours[i], theirs[i](area)), 0.01) << side;
  }
}

/// A smooth function of six inputs, of about the size that ages have.
Matrix targets_for(const Matrix& inputs) {
  Matrix targets(inputs.rows, 1);
  for (int y = 0; y < inputs.rows; ++y) {
    targets(y) = 40 + 20 * std::sin(2 * inputs(y, 0)) + 15 * inputs(y, 1);
  }
  return targets;
}

TEST(Kernels, PredictionEqualsSvmPredict) {
  const Matrix centres = as_stored(normal_matrix(203, 37, 0.16, 1));
  const Solution solution{normal_matrix(1, 203, 5, 2), {30}};
  const KernelMachine machine(centres, {{Kernel::Kind::kRbf, 0.7F}}, solution.weights,
                              solution.biases);
  const Matrix inputs = normal_matrix(20, 37, 0.16, 3);
  const std::vector<float> expected = plain::predict(centres, 0.7F, solution, inputs);
  for (int y = 0; y < inputs.rows; ++y) {
    EXPECT_NEAR(machine.evaluate(inputs[y])[0], expected[y], 1e-3);
  }
}

TEST(Solvers, ClassifiersEqualLibsvmOnItsOwnKernels) {
  const Matrix inputs = as_stored(normal_matrix(60, 4, 0.5, 1));
  std::vector<std::array<svm_node, 5>> nodes(inputs.rows);
  std::vector<svm_node*> x;
  std::vector<double> y;
  for (int row = 0; row < inputs.rows; ++row) {
    for (int i = 0; i < 4; ++i) nodes[row][i] = {i + 1, inputs(row, i)};
    nodes[row][4] = {-1, 0};
    x.push_back(nodes[row].data());
    y.push_back(row > 0 && inputs(row, 0) + inputs(row, 1) * inputs(row, 2) > 0 ? 1 : -1);
  }
  using Kind = Kernel::Kind;
  for (auto [kind, native] : std::vector<std::pair<Kind, svm_parameter>>{
           {Kind::kRbf, {.kernel_type = RBF}},
           {Kind::kQuadratic, {.kernel_type = POLY, .degree = 2, .coef0 = 1}},
           {Kind::kCubic, {.kernel_type = POLY, .degree = 3, .coef0 = 1}},
           {Kind::kSigmoid, {.kernel_type = SIGMOID, .coef0 = -1}}}) {
    const Kernel kernel{kind, 0.5F};
    const Solution ours = SvmSolver(kernel_matrix(kernel, inputs, inputs))
                              .classify(std::vector<float>(y.begin(), y.end()), 2, 0);
    const KernelMachine machine(inputs, {kernel}, ours.weights, ours.biases);
    native.gamma = 0.5;
    native.C = 2;
    native.eps = 1e-3;
    native.cache_size = 1;
    const svm_problem problem{inputs.rows, y.data(), x.data()};
    svm_model* model = svm_train(&problem, &native);
    for (int row = 0; row < inputs.rows; ++row) {
      double value = 0;
      const double side = svm_predict_values(model, x[row], &value);
      EXPECT_NEAR(machine.evaluate(inputs[row])[0], side * std::abs(value), 0.02);
    }
    svm_free_and_destroy_model(&model);
  }
}

TEST(Solvers, ApproximationsStayNearTheExactFit) {
  const Matrix inputs = normal_matrix(600, 6, 0.4, 1);
  const Matrix targets = targets_for(inputs);
  const Matrix fresh = normal_matrix(100, 6, 0.4, 2);
  const Matrix wanted = targets_for(fresh);
  const auto error = [&](const KernelMachine& machine) {
    double sum = 0;
    for (int y = 0; y < fresh.rows; ++y) sum += std::abs(machine.evaluate(fresh[y])[0] - wanted(y));
    return sum / fresh.rows;
  };
  const Kernel kernel{Kernel::Kind::kRbf, 0.3F};
  for (const int centres : {600, 200}) {  // Guessing would be off by 11.
    EXPECT_LT(error(fit_ridge(inputs, targets, kernel, 30, centres)), 1) << centres;
    EXPECT_LT(error(fit_svr(inputs, {targets[0], targets.total()}, kernel, 100, 0.5F, centres)),
              1.2)
        << centres;
  }
}

TEST(Algebra, SolvesAcrossBlocksAndSurvivesASingularMatrix) {
  const Matrix a = normal_matrix(400, 300, 1, 1);
  Matrix lower = Matrix::zeros(300, 300);
  add_scatter(a, lower);
  const Matrix x = normal_matrix(300, 3, 1, 2);
  EXPECT_LT(difference(solve(lower, 2, product(a.t(), product(a, x)) + 2 * x), x), 1e-3);
  const Matrix flat = Matrix::ones(200, 200);
  EXPECT_LT(difference(product(flat, solve(flat, 0, flat.col(0))), flat.col(0)), 1e-2);
}

TEST(Algebra, PrincipalComponentsEqualOpenCvs) {
  Matrix data = normal_matrix(200, 60, 1, 1);
  for (int x = 0; x < data.cols; ++x) data.col(x) *= std::pow(0.85, x);
  subtract_row(data, column_means(data));
  const cv::PCA expected(data, cv::noArray(), cv::PCA::DATA_AS_ROW, 8);
  const Components found = principal_components(data, 8);
  for (int i = 0; i < 8; ++i) {
    EXPECT_NEAR(std::abs(found.axes.row(i).dot(expected.eigenvectors.row(i))), 1, 1e-3);
    EXPECT_NEAR(found.variances[i] / expected.eigenvalues.at<float>(i), 1, 1e-3);
  }
}

TEST(Algebra, IcaUnmixesIndependentSources) {
  Matrix sources = normal_matrix(4000, 3, 1, 1);
  sources = sources.mul(cv::abs(sources));
  subtract_row(sources, column_means(sources));
  const Matrix mixing = normal_matrix(3, 5, 1, 2);
  const Matrix recovered =
      dot_products(independent_components(product(sources, mixing), 3), mixing);
  for (int i = 0; i < 3; ++i) {
    EXPECT_GT(cv::norm(recovered.row(i), cv::NORM_INF) / cv::norm(recovered.row(i)), 0.99);
  }
}

TEST(Rules, TheTreeFollowsAgreementAndBacktracksWithoutIt) {
  // Nodes: 4-7, 4-5, 6-7, 8-11, 8-9, 10-11; three kernels each.
  std::vector<float> outputs = {1, 1, -1, -1, -1, -1, 1, 1, 1, -1, -1, -1, -1, -1, -1, 5, 5, 5};
  EXPECT_EQ(decide(Rule::kTree, outputs, 4), 1);
  outputs[9] = 1;  // Both halves now claim the face by one kernel, and neither by another.
  EXPECT_EQ(decide(Rule::kTree, outputs, 4), 3);
}

TEST(Rules, PairsVoteOrEliminate) {
  // 0 beats 1 and 2 but loses to 3; 2 beats 1 and 3; 1 beats 3.
  const std::vector<float> outputs = {1, 1, -1, -1, 1, 1};
  EXPECT_EQ(decide(Rule::kVotes, outputs, 4), 0);
  EXPECT_EQ(decide(Rule::kDag, outputs, 4), 2);
  EXPECT_EQ(decide(Rule::kCount, outputs, 7), 4);
}

TEST(Calibration, HoldsNineInTenWhereErrorsGrowWithAge) {
  cv::RNG random(1);
  std::vector<float> answers;
  std::vector<float> ages;
  for (int i = 0; i < 6000; ++i) {
    answers.push_back(random.uniform(10.0F, 60.0F));
    random.next();  // Or gaussian() would start from the same bits.
    ages.push_back(answers.back() + 3 + static_cast<float>(random.gaussian(answers.back() / 6)));
  }
  const Calibration calibration =
      fit_calibration({answers.data(), 3000}, {ages.data(), 3000}, false);
  std::array<double, 2> inside{};
  std::array<double, 2> all{};
  for (int i = 3000; i < 6000; ++i) {
    const AgeReading reading = calibration.read(answers[i]);
    inside[answers[i] > 35] += reading.low() <= ages[i] && ages[i] <= reading.high();
    all[answers[i] > 35] += 1;
  }
  EXPECT_NEAR(inside[0] / all[0], 0.9, 0.035);
  EXPECT_NEAR(inside[1] / all[1], 0.9, 0.035);
  EXPECT_NEAR(calibration.read(30).years(), 33, 0.7);
  for (const float wild : {-1e9F, 1e9F, NAN}) {
    const AgeReading reading = calibration.read(wild);
    EXPECT_TRUE(reading.low() >= 0 && reading.low() <= reading.high() && reading.high() <= kOldest);
  }
}

}  // namespace
}  // namespace agelens
