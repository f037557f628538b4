#include "learn/maths/plain_kernels.hpp"

#include <libsvm/svm.h>

#include <opencv2/imgproc.hpp>

#include "recipe/features/lbp.hpp"

namespace agelens::plain {
namespace {

std::vector<svm_node> nodes_of(const Matrix& matrix, int row) {
  std::vector<svm_node> nodes;
  nodes.reserve(matrix.cols + 1);
  for (int x = 0; x < matrix.cols; ++x) nodes.push_back({x + 1, matrix(row, x)});
  nodes.push_back({-1, 0});
  return nodes;
}

}  // namespace

cv::Mat lbp_codes(const cv::Mat& grey, int radius) {
  constexpr std::array<std::array<int, 2>, 8> kWays = {
      {{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}};
  cv::Mat_<uint8_t> padded;
  cv::copyMakeBorder(grey, padded, radius, radius, radius, radius,
                     cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  const LbpDiagonal weights(radius);
  cv::Mat_<uint8_t> codes(grey.size());
  for (int y = 0; y < grey.rows; ++y) {
    for (int x = 0; x < grey.cols; ++x) {
      int code = 0;
      for (int bit = 0; bit < 8; ++bit) {
        const auto at = [&](int across, int down) {
          return padded(y + radius + down * kWays[bit][1], x + radius + across * kWays[bit][0]);
        };
        const int in = weights.inner;
        const int neighbour = bit % 2 == 0
                                  ? 256 * at(radius, radius)
                                  : weights.near * at(in, in) + weights.far * at(in + 1, in + 1) +
                                        weights.side * (at(in + 1, in) + at(in, in + 1));
        code |= (neighbour >= 256 * at(0, 0) ? 1 : 0) << bit;
      }
      codes(y, x) = code;
    }
  }
  return codes;
}

FilterBank::Responses filter(const cv::Mat& grey, const Matrix& filters) {
  Matrix centred;
  grey.convertTo(centred, CV_32F, 1, -128);
  FilterBank::Responses responses;
  for (int i = 0; i < filters.rows; ++i) {
    const cv::Mat square = filters.row(i).reshape(1, cvRound(std::sqrt(filters.cols)));
    cv::filter2D(centred, responses.at(i), CV_32F, square, {-1, -1}, 0, cv::BORDER_REPLICATE);
  }
  return responses;
}

cv::Mat bsif_codes(const cv::Mat& grey, const Matrix& filters) {
  cv::Mat codes = cv::Mat::zeros(grey.size(), CV_8U);
  int bit = 1;
  for (const Matrix& response : filter(grey, filters)) {
    codes |= (response > 0.5) & bit;  // Responses are whole, but large filters go through a DFT.
    bit *= 2;
  }
  return codes;
}

std::vector<float> predict(const Matrix& centres, float gamma, const Solution& solution,
                           const Matrix& inputs) {
  std::vector<std::vector<svm_node>> vectors;
  std::vector<svm_node*> starts;
  std::vector<double> coefficients;
  for (int i = 0; i < centres.rows; ++i) {
    if (solution.weights(i) == 0) continue;
    starts.push_back(vectors.emplace_back(nodes_of(centres, i)).data());
    coefficients.push_back(solution.weights(i));
  }
  double* row = coefficients.data();
  double rho = -solution.biases[0];
  const svm_model model{.param = {.svm_type = EPSILON_SVR, .kernel_type = RBF, .gamma = gamma},
                        .nr_class = 2,
                        .l = static_cast<int>(starts.size()),
                        .SV = starts.data(),
                        .sv_coef = &row,
                        .rho = &rho};
  std::vector<float> answers(inputs.rows);
  for (int y = 0; y < inputs.rows; ++y) {
    answers[y] = static_cast<float>(svm_predict(&model, nodes_of(inputs, y).data()));
  }
  return answers;
}

}  // namespace agelens::plain
