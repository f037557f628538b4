#include <fmt/core.h>

#include <opencv2/core.hpp>

#include "common/table.hpp"
#include "estimate/estimator.hpp"
#include "learn/maths/plain_kernels.hpp"
#include "papers/papers.hpp"
#include "recipe/features/bsif.hpp"
#include "recipe/features/lbp.hpp"

namespace agelens::papers {
namespace {

/// CPU microseconds a call: the least of five batches, since other programs only add to it.
template <class Work>
double microseconds(int calls, const Work& work) {
  double least = 1e9;
  for (int batch = 0; batch < 5; ++batch) {
    least = std::min(least, seconds([&] {
                       for (int i = 0; i < calls; ++i) work();
                     }));
  }
  return 1e6 * least / calls;
}

void kernel_table(const FaceView& face) {
  const cv::Size size(96, 108);
  const cv::Mat grey = Patch::cut(face, EyeRegion{}.place(face.landmarks, size), size).grey;
  Table table({"kernel", "ours, us", "plain, us", "times"});
  const auto add = [&](const std::string& name, double ours, double plain) {
    table.add({name, fmt::format("{:.0f}", ours), fmt::format("{:.0f}", plain),
               fmt::format("{:.1f}", plain / ours)});
  };
  add("LBP, radius 2", microseconds(500, [&] { lbp_codes(grey, 2); }),
      microseconds(100, [&] { plain::lbp_codes(grey, 2); }));

  Parts parts;
  for (const int side : {5, 9, 15}) {
    const Matrix filters = parts.get("bsif", "default").get(std::to_string(side), CV_32F);
    const BsifFilters bank(filters);
    add(fmt::format("BSIF, 8 filters of {0}x{0}", side),
        microseconds(50, [&] { return bank.codes(grey); }),
        microseconds(20, [&] { plain::bsif_codes(grey, filters); }));
  }
  for (const int side : {7, 11, 17}) {
    Matrix filters;
    for (int i = 0; i < FilterBank::kFilters; ++i) {
      filters.push_back(gabor_filter(side, side / 5.0F, side / 2.2F, 0.39F * i, 0.8F));
    }
    const FilterBank bank(filters);
    add(fmt::format("Gabor, 8 filters of {0}x{0}", side),
        microseconds(50,
                     [&] {
                       return bank.apply({grey, side / 2}, {{}, size});
                     }),
        microseconds(20, [&] { plain::filter(grey, filters); }));
  }

  Matrix centres(4000, 256);
  Solution solution{Matrix(1, centres.rows), {30}};
  cv::randn(centres, 0, 1.0 / 16);
  cv::randn(solution.weights, 0, 1);
  const KernelMachine machine(centres, {{Kernel::Kind::kRbf, 0.3F}}, solution.weights,
                              solution.biases);
  // Two runs of different lengths leave out the cost of setting LIBSVM's model up.
  const auto libsvm = [&](int rows) {
    return microseconds(
        1, [&] { plain::predict(centres, 0.3F, solution, centres.rowRange(0, rows)); });
  };
  add("SVR, 4,000 vectors of 256", microseconds(100, [&] { return machine.evaluate(centres[0]); }),
      (libsvm(60) - libsvm(10)) / 50);
  print("Kernels on a 96x108 face, beside a per-pixel loop, cv::filter2D and svm_predict",
        table.text());
}

}  // namespace

void speed_tables(const PapersOptions& options) {
  Labels labels = read_labels(options.appa / "val.csv");
  labels.rows.resize(std::min<size_t>(labels.rows.size(), 50));
  const auto faces = load_faces(labels);
  kernel_table(faces.at(0).view());

  Table table({"model", "ms a face"});
  const auto add = [&](const char* name, const auto& work) {
    const double all = microseconds(1, [&] {
      for (const LabelledFace& face : faces) work(Luma::of(face.photo), face.found);
    });
    table.add({name, fmt::format("{:.3f}", all / 1e3 / static_cast<double>(faces.size()))});
  };
  add("focus score",
      [](const Luma& frame, const Detection& face) { focus_power(frame, face.landmarks); });
  for (const char* name :
       {"mlbp-gabor-svr", "bsif-lbp", "ordinal-elm", "child-svm-tree", "eigenface-groups"}) {
    const auto estimator = AgeModel::load(name)->estimator();
    add(name, [&](const Luma& frame, const Detection& face) {
      estimator->read(frame, face, Effort::kFrame);
    });
  }
  print("One reading of a video frame's face", table.text());
}

}  // namespace agelens::papers
