#include "plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <pugixml.hpp>
#include <sstream>

#include "base/atomic_file.hpp"

namespace agelens {
namespace {

constexpr double kLeft = 70;
constexpr double kTop = 50;
constexpr double kWidth = 540;
constexpr double kHeight = 300;
constexpr const char* kInk = "#2b6cb0";

/// An SVG picture with a title above its plot, and the names of its columns below.
class Page {
 public:
  Page(const std::string& title, const std::string& across,
       const std::vector<std::string>& columns) {
    set(document_.append_child("svg"), {{"xmlns", "http://www.w3.org/2000/svg"},
                                        {"width", "640"},
                                        {"height", "410"},
                                        {"font-family", "sans-serif"},
                                        {"font-size", "12"}});
    box(0, 0, 640, 410, "#fff");
    text(320, 24, title);
    caption(0, columns);
    text(kLeft + kWidth / 2, kTop + kHeight + 52, across);
  }

  /// Words for each column, on the first or second line under the plot.
  void caption(int line, const std::vector<std::string>& columns) {
    const double step = kWidth / static_cast<double>(columns.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      text(kLeft + (static_cast<double>(i) + 0.5) * step, kTop + kHeight + 18 + 15 * line,
           columns[i]);
    }
  }

  void text(double x, double y, const std::string& words, const char* anchor = "middle",
            const char* colour = "#222") {
    const pugi::xml_node node = document_.first_child().append_child("text");
    set(node, {{"x", number(x)}, {"y", number(y)}, {"text-anchor", anchor}, {"fill", colour}});
    node.text() = words.c_str();
  }

  void box(double x, double y, double width, double height, const char* colour,
           double opacity = 1) {
    set(document_.first_child().append_child("rect"), {{"x", number(x)},
                                                       {"y", number(y)},
                                                       {"width", number(width)},
                                                       {"height", number(height)},
                                                       {"fill", colour},
                                                       {"opacity", number(opacity)}});
  }

  [[nodiscard]] std::string bytes() const {
    std::ostringstream stream;
    document_.save(stream);
    return stream.str();
  }

 private:
  static std::string number(double value) { return fmt::format("{:.4g}", value); }

  static void set(pugi::xml_node node,
                  std::initializer_list<std::pair<const char*, std::string>> attributes) {
    for (const auto& [name, value] : attributes) node.append_attribute(name) = value.c_str();
  }

  pugi::xml_document document_;
};

Page bars(const std::string& title, const std::string& across,
          const std::vector<std::string>& names, const std::vector<double>& values,
          double aim = 0) {
  const double tick = std::max(1.0, std::ceil(std::max(aim, std::ranges::max(values)) / 5));
  const double unit = tick > 10 ? 10 * std::ceil(tick / 10) : tick;
  const auto height_of = [&](double value) { return kHeight * value / (5 * unit); };
  Page page(title, across, names);
  for (int line = 0; line <= 5; ++line) {
    const double y = kTop + kHeight - height_of(line * unit);
    page.box(kLeft, y, kWidth, 1, "#ddd");
    page.text(kLeft - 8, y + 4, fmt::format("{:g}", line * unit), "end");
  }
  if (aim > 0) page.box(kLeft, kTop + kHeight - height_of(aim), kWidth, 1, "#c53030");
  const double step = kWidth / static_cast<double>(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const double x = kLeft + static_cast<double>(i) * step;
    const double y = kTop + kHeight - height_of(values[i]);
    page.box(x + 0.15 * step, y, 0.7 * step, height_of(values[i]), kInk);
    page.text(x + step / 2, y - 5, fmt::format("{:.1f}", values[i]));
  }
  return page;
}

std::string bars(const std::string& title, const std::string& across, const Summary::Rows& rows,
                 double Errors::*measure, double scale = 1, double aim = 0) {
  std::vector<std::string> names;
  std::vector<std::string> counts;
  std::vector<double> values;
  for (const auto& [name, errors] : rows) {
    names.push_back(name);
    counts.push_back(fmt::format("({})", errors.count));
    values.push_back(errors.*measure * scale);
  }
  Page page = bars(title, across + " (faces)", names, values, aim);
  page.caption(1, counts);
  return page.bytes();
}

std::string grid(const std::string& title, const std::string& across, const Counts& counts) {
  const double width = kWidth / static_cast<double>(counts.columns.size());
  const double height = kHeight / static_cast<double>(counts.rows.size());
  Page page(title, across, counts.columns);
  for (size_t row = 0; row < counts.rows.size(); ++row) {
    const std::vector<int>& cells = counts.counts[row];
    const double y = kTop + static_cast<double>(row) * height;
    const double total = std::max(1, std::reduce(cells.begin(), cells.end()));
    page.text(kLeft - 8, y + height / 2 + 4, counts.rows[row], "end");
    for (size_t column = 0; column < cells.size(); ++column) {
      const double x = kLeft + static_cast<double>(column) * width;
      const double share = cells[column] / total;
      page.box(x, y, width - 1, height - 1, kInk, 0.04 + 0.96 * share);
      page.text(x + width / 2, y + height / 2 + 4, std::to_string(cells[column]), "middle",
                share > 0.6 ? "#fff" : "#222");
    }
  }
  return page.bytes();
}

}  // namespace

void write_plots(const Summary& summary, const std::filesystem::path& folder) {
  std::vector<std::string> levels;
  std::vector<double> shares;
  for (const double share : summary.all.cumulative) {
    levels.push_back(std::to_string(levels.size()));
    shares.push_back(100 * share);
  }
  write_atomically(folder / "cumulative-score.svg",
                   bars("Faces within an error, %", "Error, years", levels, shares).bytes());
  write_atomically(folder / "error-by-age.svg",
                   bars("Mean error, years", "True age", summary.bands, &Errors::mae));
  write_atomically(folder / "coverage-by-age.svg",
                   bars("True ages inside the 90% interval, %", "True age", summary.bands,
                        &Errors::coverage, 100, 90));
  write_atomically(folder / "age-groups.svg",
                   grid("Faces by true age (rows)", "Answer", summary.age_groups));
  if (summary.blurs.empty()) return;
  write_atomically(folder / "error-by-blur.svg",
                   bars("Mean error, years", "Sigma of the blur", summary.blurs, &Errors::mae));
  if (summary.blur_groups.rows.empty()) return;
  write_atomically(folder / "blur-groups.svg", grid("Faces by sigma of the blur (rows)",
                                                    "Measured group", summary.blur_groups));
}

}  // namespace agelens
