#include <fmt/core.h>
#include <unistd.h>

#include <variant>

#include "agelens/commands.hpp"
#include "analyse/still_analyser.hpp"
#include "archive/age_cells.hpp"
#include "archive/files/folders.hpp"
#include "archive/files/output.hpp"
#include "archive/in_order.hpp"
#include "archive/settings.hpp"
#include "base/error.hpp"
#include "common/progress.hpp"
#include "common/table.hpp"
#include "photo/read_photo.hpp"
#include "record/geometry.hpp"
#include "record/json.hpp"

namespace agelens {
namespace {

void add_rows(const FrameRecord& record, Table& table) {
  if (record.faces.empty()) table.add({record.source, "-", "no face"});
  for (const Face& face : record.faces) {
    const cv::Rect box = whole_pixels(face.box, {record.width, record.height});
    table.add(with_age({record.source, std::to_string(face.track),
                        fmt::format("{}x{} at {},{}", box.width, box.height, box.x, box.y)},
                       face.age));
  }
}

}  // namespace

int estimate(const EstimateOptions& options) {
  const Listing photos = list_inputs(options.inputs, named_as_photo, "photo");
  Progress progress("estimate", static_cast<double>(photos.files.size()));
  int status = kDone;
  const auto complain = [&](const std::string& fault) {
    progress.say("agelens: " + fault);
    status = kInputFailed;
  };
  std::ranges::for_each(photos.faults, complain);

  StillSettings settings{.threshold = static_cast<float>(options.threshold)};
  if (options.min_size > 0) settings.min_size = static_cast<float>(options.min_size);
  using Answer = std::variant<FrameRecord, Error>;
  const auto make_work = [&] {
    return
        [&, analyser = StillAnalyser(options.model, options.detector)](size_t i) mutable -> Answer {
          try {
            const cv::Mat grey = read_photo(photos.files[i]);
            FrameRecord record =
                analyser.analyse(Luma::of(grey), settings, static_cast<float>(options.age_limit));
            record.source = photos.files[i];
            return record;
          } catch (const Error& error) {
            return error;
          }
        };
  };

  Output out("-");
  const bool on_terminal = isatty(out.descriptor()) == 1;
  Table table(with_age_headings({"photo", "face", "box"}, options.age_limit > 0));
  in_order(photos.files.size(), options.jobs > 0 ? options.jobs : usable_cores(), make_work,
           [&](size_t /*index*/, const Answer& answer) {
             if (const auto* error = std::get_if<Error>(&answer)) {
               complain(error->what());
             } else if (options.json) {
               if (on_terminal) progress.hide();
               out.write(to_json(std::get<FrameRecord>(answer)) + '\n');
             } else {
               add_rows(std::get<FrameRecord>(answer), table);
             }
             progress.advance();
           });
  progress.hide();
  if (!table.empty()) out.write(table.text());
  return status;
}

}  // namespace agelens
